import type { Finding } from "../api/checks.ts";
import { isUtf16 } from "../bad-bytes.ts";
import type { Entry } from "../records/entry.ts";
import { skillPlaceOf } from "../records/fill.ts";
import { isMarkdown } from "../records/kinds.ts";
import { Tree } from "../records/layout.ts";
import { mentionsIn } from "../records/mentions.ts";
import { foldName } from "../records/names.ts";
import type { SnapshotFile } from "../records/snapshot.ts";
import { specWarnings } from "../records/spec-warnings.ts";
import { findHidden } from "./hidden.ts";
import { findInvisible } from "./invisible.ts";
import { findBrokenLinks } from "./links.ts";
import { findPasswords } from "./passwords.ts";
import { findUnfilled } from "./placeholders.ts";
import { fileReader } from "./unshown.ts";
import { findUnusable, misuseFinder } from "./unusable.ts";

const NOT_UTF8 = "The file is UTF-16, which Sluice loads but an agent's own tools garble; save it as UTF-8";

/** What an author should look at, though it stops nothing. */
export function findWarnings(
  files: readonly SnapshotFile[],
  entryFile: string,
  entry: Entry,
  folder: string,
): Finding[] {
  const tree = new Tree(files);
  const where = skillPlaceOf(tree, entry.declaredName ?? foldName(folder));
  const findMisuse = misuseFinder(tree);
  const departures = specWarnings(entry, folder).map(
    ({ key, message }): Finding => ({ check: "spec", file: entryFile, line: entry.lines[key] ?? 1, message }),
  );
  const { sideFile } = entry;
  if (sideFile)
    departures.push(...sideFile.warnings.map((one): Finding => ({ check: "spec", file: sideFile.path, ...one })));
  const read = fileReader();
  return departures.concat(
    tree.files.flatMap((placed) => {
      const { file, place } = placed;
      const { path, bytes } = file;
      const { text = "", isWhole, findings } = read(file);
      if (path === entryFile && isUtf16(bytes))
        findings.push({ check: "spec", file: path, line: 1, message: NOT_UTF8 });
      return [
        ...findings,
        ...findPasswords(path, text),
        ...findInvisible(path, text),
        ...(isMarkdown(path) && (isWhole || path === entryFile) ? findHidden(path, text) : []),
        ...findBrokenLinks(tree, where.name, placed, text, mentionsIn(place, text, tree.folder)),
        ...findUnfilled(path, text, where, path === entryFile ? entry : undefined),
        ...findUnusable(placed, text, tree),
        ...findMisuse(placed, text),
      ];
    }),
  );
}
