import { structuredPatch } from "diff";
import type { FileChange } from "../api/reviews.ts";
import { DIFF_CHARS, shownTextOf } from "../checks/text-files.ts";
import { formatBytes } from "../limits.ts";
import { compareText } from "../text.ts";
import type { SnapshotFile } from "./snapshot.ts";

/** Comparing costs the square of the edits, so a file with more is shown as rewritten. */
const MAX_EDITS = 1000;

function hunksOf(before: string, after: string): FileChange["hunks"] {
  const patch =
    before && after && structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (patch) return patch.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }));
  const signed = (sign: string, text: string) =>
    (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => sign + line);
  return [{ oldStart: 1, newStart: 1, lines: signed("-", before).concat(signed("+", after)) }];
}

/** What differs between two snapshots, file by file, or in `only` one file. */
export function changesBetween(
  before: readonly SnapshotFile[],
  after: readonly SnapshotFile[],
  only?: string,
): FileChange[] {
  const [olds, news] = [before, after].map((files) => new Map(files.map((file) => [file.path, file])));
  // Each side has room of its own, so that what is taken out cannot crowd out what comes in.
  const room = { old: DIFF_CHARS, new: DIFF_CHARS };
  return [...new Set([...olds!.keys(), ...news!.keys()])].sort(compareText).flatMap((path): FileChange[] => {
    if (only && path !== only) return [];
    const [from, to] = [olds!.get(path), news!.get(path)];
    const change = !from ? "added" : !to ? "removed" : "changed";
    const isModeNew = to && to.executable !== (from?.executable ?? false);
    const mode = isModeNew ? [to.executable ? "executable" : "no longer executable"] : [];
    const noting = (notes: string[], hunks: FileChange["hunks"] = []): FileChange[] => [
      { path, change, note: [...mode, ...notes].join(", ") || undefined, hunks },
    ];
    if (from && to && Buffer.compare(from.bytes, to.bytes) === 0) return isModeNew ? noting([]) : [];

    const size = formatBytes((to ?? from)!.bytes.length);
    const [old, text] = [from, to].map((file) => (file ? shownTextOf(file)?.replaceAll("\r\n", "\n") : ""));
    if (text === undefined) return noting([`binary, ${size}`]);
    if (text === old) return noting([from && to ? "only line ends or the encoding differ" : "empty"]);
    const isOldShown = old !== undefined && old.length <= room.old;
    if (text.length > room.new || (!to && old !== undefined && !isOldShown))
      return noting([`${size}, too much to show`]);
    room.new -= text.length;
    if (!isOldShown) return noting([to ? "what it replaces is not shown" : `binary, ${size}`], hunksOf("", text));
    room.old -= old.length;
    return noting([], hunksOf(old, text));
  });
}
