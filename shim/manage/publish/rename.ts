import { decode } from "../../../shared/decode.ts";
import { invalidRecord } from "../../../shared/records/document.ts";
import { nameOf, parseEntry } from "../../../shared/records/entry.ts";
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

/** The record under another name. Its front matter says so too, since agents that install it go by that. */
export function renamed(candidate: Candidate, name: string): Candidate {
  if (name === candidate.name) return candidate;
  const { original = candidate, origin, path } = candidate;
  if (name === original.name) return { ...original, origin, path };
  const files = () =>
    original
      .files()
      .map((file) => (file.path === original.entryFile ? { ...file, bytes: withName(file.bytes, name) } : file));
  const contender = candidate.contender && { ...candidate.contender, name };
  return { ...candidate, name, original, files, contender, digest: snapshotId(manifestOf(files())) };
}
