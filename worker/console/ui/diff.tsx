import { useRequestContext } from "hono/jsx-renderer";
import type { FileChange } from "../../../shared/api/reviews.ts";
import { plural } from "../../../shared/text.ts";
import { changedWords } from "../text/changed-words.ts";
import { lineBudget } from "../text/excerpt.ts";
import { reveal } from "../text/reveal.ts";
import { Notice } from "./notice.tsx";
import { Card, Empty } from "./page.tsx";
import { hrefWith } from "./pager.tsx";
import { Badge, count } from "./values.tsx";

type Hunk = FileChange["hunks"][number];

const TONES = { added: "good", removed: "bad", changed: "plain" } as const;
const ROW_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "\\": "remark" };

function HunkRows({ oldStart, newStart, lines }: Hunk) {
  let [before, after] = [oldStart, newStart];
  const parts = changedWords(lines);
  return (
    <tbody>
      {lines.map((line, at) => {
        const sign = line.charAt(0);
        return (
          <tr class={ROW_CLASSES[sign]}>
            <td class="at">{(sign === " " || sign === "-") && before++}</td>
            <td class="at">{(sign === " " || sign === "+") && after++}</td>
            <td class="sign">{sign}</td>
            <td>
              {parts
                .get(at)
                ?.map(({ text, isChanged }) => (isChanged ? <mark class="word">{reveal(text)}</mark> : reveal(text))) ??
                reveal(line.slice(1))}
            </td>
          </tr>
        );
      })}
    </tbody>
  );
}

function FileDiff({
  file,
  shown,
  href,
  hasOthers,
}: {
  file: FileChange;
  shown: Hunk[];
  href: string | false;
  hasOthers: boolean;
}) {
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const signed = (sign: string) => count(lines.filter((line) => line.startsWith(sign)).length);
  const omitted = lines.length - shown.flatMap((hunk) => hunk.lines).length;
  const isAlone = Boolean(useRequestContext().req.query("file"));
  const aside = (
    <>
      {file.note && <Badge tone="warn">{file.note}</Badge>}
      <Badge tone={TONES[file.change]}>{file.change}</Badge>
      {lines.length > 0 && (
        <span class="quiet">
          +{signed("+")} −{signed("-")}
        </span>
      )}
      {isAlone && <a href={hrefWith("file")}>All files</a>}
      {hasOthers && <a href={hrefWith("file", file.path)}>Only this diff</a>}
      {href && <a href={href}>Whole file</a>}
    </>
  );
  return (
    <Card title={<span class="path">{reveal(file.path)}</span>} aside={aside}>
      <table class="code">
        {shown.map((hunk) => (
          <HunkRows {...hunk} />
        ))}
      </table>
      {omitted > 0 && (
        <Notice tone="warn">
          This page has no room for {plural(omitted, "line")}.{" "}
          {hasOthers ? "Open this diff alone." : "Read the whole file."}
        </Notice>
      )}
    </Card>
  );
}

/** `hrefOf` gives the page of a file as it is after the change. */
export function Diff({ changes, hrefOf }: { changes: FileChange[]; hrefOf(path: string): string }) {
  if (changes.length === 0) {
    return (
      <Card>
        <Empty title="No differences">Both have the same files, byte for byte.</Empty>
      </Card>
    );
  }
  const take = lineBudget();
  const sizeOf = ({ hunks }: FileChange) => hunks.flatMap(({ lines }) => lines).join("").length;
  // The smallest first, so that one large file does not take the room of all the others.
  const bySize = changes.map((file) => ({ file, size: sizeOf(file) })).sort((a, b) => a.size - b.size);
  const shown = new Map(
    bySize.map(({ file }) => [file, file.hunks.map((hunk) => ({ ...hunk, lines: take(hunk.lines) }))]),
  );
  return (
    <>
      {changes.map((file) => (
        <FileDiff
          file={file}
          shown={shown.get(file)!}
          hasOthers={changes.length > 1}
          href={file.change !== "removed" && hrefOf(file.path)}
        />
      ))}
    </>
  );
}
