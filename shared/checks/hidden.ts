import type { Finding } from "../api/checks.ts";
import { type Parsed, parseMarkdown, splitMarkdown } from "../markdown.ts";
import { mayHide } from "./may-hide.ts";
import { omissionsIn } from "./omissions.ts";
import { FINDINGS_PER_FILE } from "./text-files.ts";

const ADVICE: Record<string, string> = {
  fence: "words after a fence's language; move them out",
  tr_open: "the cells past the table's last column; write a | inside a cell as \\|",
  reference_definition: "this link definition's words; move them into the text, or delete them",
};

/** The console shows HTML comments, but no other page does. */
const commentsIn = ({ blocks }: Parsed): number[] => {
  let start = 0;
  return blocks.flatMap(({ map, children, content }) => {
    start = map?.[0] ?? start;
    const hasComment = children?.some((child) => child.type === "text" && child.content.includes("<!--"));
    return hasComment ? start + content.slice(0, content.indexOf("<!--")).split("\n").length - 1 : [];
  });
};

/** Text that a model reads and a rendered page leaves out. */
export function findHidden(file: string, text: string): Finding[] {
  const { body, line } = splitMarkdown(text);
  if (!mayHide(body)) return [];
  const parsed = parseMarkdown(body, (content) => /\[|<!--/.test(content));
  const omitted = omissionsIn(parsed).map(({ start, type = "" }) => ({
    start,
    what: ADVICE[type] ?? "some words here, such as a link's title; move them into the text",
  }));
  const comments = commentsIn(parsed).map((start) => ({
    start,
    what: "this HTML comment; make it text, or delete it",
  }));
  return [...omitted, ...comments]
    .sort((a, b) => a.start - b.start)
    .slice(0, FINDINGS_PER_FILE)
    .map(({ start, what }) => ({
      check: "hidden",
      file,
      line: line + start,
      message: `A model reads, and a rendered page hides, ${what}`,
    }));
}
