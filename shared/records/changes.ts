import { structuredPatch } from "diff";
import type { FileChange } from "../api/reviews.ts";
import { textOf } from "../checks/text-files.ts";
import { formatBytes, MiB } from "../limits.ts";
import { compareText } from "../text.ts";
import type { SnapshotFile } from "./snapshot.ts";

/** Comparing costs the square of the edits, so a file with more is shown as rewritten. */
const MAX_EDITS = 1000;
const SHOWN_CHARS = 2 * MiB;

function hunksOf(before: string, after: string): FileChange["hunks"] {
  const patch =
    before && after && structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (patch) return patch.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }));
  const signed = (sign: string, text: string) =>
    (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => sign + line);
  return [{ oldStart: 1, newStart: 1, lines: signed("-", before).concat(signed("+", after)) }];
}

/** What differs between two snapshots, file by file. */
export function changesBetween(before: readonly SnapshotFile[], after: readonly SnapshotFile[]): FileChange[] {
  const [olds, news] = [before, after].map((files) => new Map(files.map((file) => [file.path, file])));
  let room = SHOWN_CHARS;
  return [...new Set([...olds!.keys(), ...news!.keys()])].sort(compareText).flatMap((path): FileChange[] => {
    const [from, to] = [olds!.get(path), news!.get(path)];
    const change = !from ? "added" : !to ? "removed" : "changed";
    const isModeNew = to && to.executable !== (from?.executable ?? false);
    const mode = isModeNew ? [to.executable ? "executable" : "no longer executable"] : [];
    const noting = (notes: string[], hunks: FileChange["hunks"] = []): FileChange[] => [
      { path, change, note: [...mode, ...notes].join(", ") || undefined, hunks },
    ];
    if (from && to && Buffer.compare(from.bytes, to.bytes) === 0) return isModeNew ? noting([]) : [];

    const size = formatBytes((to ?? from)!.bytes.length);
    const [old, text] = [from, to].map((file) => (file ? textOf(file)?.replaceAll("\r\n", "\n") : ""));
    if (text === undefined) return noting([`binary, ${size}`]);
    if (text === old) return noting([from && to ? "only line ends or the byte order mark differ" : "empty"]);
    const length = text.length + (old?.length ?? 0);
    if (length > room) return noting([`${size}, too much to show`]);
    room -= length;
    return noting([], hunksOf(old ?? "", text));
  });
}
