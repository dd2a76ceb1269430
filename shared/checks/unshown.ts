import type { Finding } from "../api/checks.ts";
import { firstBadLine, isUtf16 } from "../bad-bytes.ts";
import { formatBytes } from "../limits.ts";
import type { SnapshotFile } from "../records/snapshot.ts";
import { DIFF_CHARS, fitsPage, shownTextOf } from "./text-files.ts";

/** Read as UTF-16, plain text turns into other characters, while a shell or a model still reads it as it is. */
const hasPlainText = (bytes: Uint8Array): boolean =>
  isUtf16(bytes) && /[a-z]{3}[ -/1-~]{16}/i.test(Buffer.from(bytes).toString("latin1"));

/** Gives a function that takes a record's files in turn, and gives the text that a reviewer gets of each, or why not. */
export function fileReader(): (file: SnapshotFile) => { text?: string; isWhole: boolean; findings: Finding[] } {
  let room = DIFF_CHARS;
  return (file) => {
    const text = shownTextOf(file);
    const size = formatBytes(file.bytes.length);
    const unshown = (fault: string) => ({
      text,
      isWhole: false,
      findings: [{ check: "unshown" as const, file: file.path, line: 1, message: `A reviewer cannot read ${fault}` }],
    });
    if (text === undefined) return unshown(`this binary file of ${size}; check it by other means`);
    const hasRoom = text.length <= room;
    if (hasRoom) room -= text.length;
    if (!fitsPage(text)) return unshown(`all of this file of ${size} on one page; split it, or read it raw`);
    if (!hasRoom) return unshown(`this file in a diff, which holds ${formatBytes(DIFF_CHARS)}; open it by itself`);
    if (hasPlainText(file.bytes)) return unshown("this file, which mixes UTF-16 with plain text; save it as UTF-8");

    const line = firstBadLine(file.bytes);
    const message = "A byte here is not UTF-8, so programs differ on what it says; save the file as UTF-8";
    return { text, isWhole: true, findings: line ? [{ check: "spec", file: file.path, line, message }] : [] };
  };
}
