import { decode } from "../../../shared/decode.ts";
import { invalidRecord } from "../../../shared/records/document.ts";
import { nameOf, parseEntry } from "../../../shared/records/entry.ts";
import { LAYOUT_FILE, layoutFile, layoutIn } from "../../../shared/records/layout.ts";
import { manifestOf, snapshotId } from "../../../shared/records/snapshot.ts";
import type { Candidate } from "./survey.ts";

/** The entry file with another `name`. Every line keeps its number, which findings give. */
function withName(bytes: Uint8Array, name: string): Uint8Array {
  const { declaredName, lines } = parseEntry(bytes);
  const rows = decode(bytes).split(/(?<=\n|\r(?!\n))/);
  if (declaredName && lines.name) {
    rows[lines.name - 1] = rows[lines.name - 1]!.replace(/.*/, `name: ${/^\p{L}/u.test(name) ? name : `"${name}"`}`);
    for (let at = lines.name; /^[ \t]+\S/.test(rows[at] ?? ""); at++) rows[at] = rows[at]!.replace(/.*/, "");
  }
  const result = declaredName ? Buffer.from(rows.join("")) : bytes;
  if (nameOf(parseEntry(result), name) === name) return result;
  throw invalidRecord(`It cannot be published as "${name}". Put its \`name\` on a line of its own.`);
}

/** The same record with other bytes. It keeps its earlier id, so that this gets it past no revocation. */
export const withFiles = (candidate: Candidate, files: Candidate["files"]): Candidate => ({
  ...candidate,
  files,
  digest: snapshotId(manifestOf(files())),
  equivalents: [...(candidate.equivalents ?? []), candidate.digest],
});

/** The record under another name. Its front matter says so too, since agents that install it go by that. */
export function renamed(candidate: Candidate, name: string): Candidate {
  if (name === candidate.name) return candidate;
  const { original = candidate, origin, path } = candidate;
  if (name === original.name) return { ...original, origin, path };
  const files = () =>
    original
      .files()
      .map((file) => (file.path === original.entryFile ? { ...file, bytes: withName(file.bytes, name) } : file));
  return { ...withFiles(candidate, files), name, original };
}

/** The record once its siblings have taken the names that `names` gives for theirs. */
export function withSiblingNames(candidate: Candidate, names: Map<string, string>): Candidate {
  const nameOf = (name: string) => names.get(name) ?? name;
  const siblings = [...(candidate.siblings ?? [])];
  if (siblings.every(([name]) => nameOf(name) === name)) return candidate;
  function files() {
    const all = candidate.files();
    const layout = layoutIn(all)!;
    const next = layoutFile({
      ...layout,
      siblings: layout.siblings.map((one) => ({ ...one, name: nameOf(one.name) })),
    });
    return all.map((file) => (file.path === LAYOUT_FILE ? next : file));
  }
  return { ...withFiles(candidate, files), siblings: new Map(siblings.map(([name, use]) => [nameOf(name), use])) };
}
