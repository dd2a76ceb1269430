// Markdown as the checks and the console both read it.
import MarkdownIt, { type Env, type Token } from "markdown-it";
import { type EntryDocument, splitText } from "./records/document.ts";

/** HTML and its entities stay as they were typed, since that is what a model reads. */
const markdown = new MarkdownIt({ html: false }).disable("entity");
const blocksOnly = new MarkdownIt({ html: false }).disable(["strip_references", "inline", "text_join"]);

export interface Parsed {
  lines: string[];
  blocks: Token[];
  references: NonNullable<Env["references"]>;
}

/** Parsing within a block is most of the cost, so `isWanted` may leave one with its `content` and no `children`. */
export function parseMarkdown(body: string, isWanted: (content: string) => boolean = () => true): Parsed {
  const env = { references: Object.create(null) };
  const blocks = blocksOnly.parse(body, env);
  for (const block of blocks) {
    if (block.type === "inline" && isWanted(block.content))
      block.children = markdown.parseInline(block.content, env)[0]!.children;
  }
  return { lines: body.split("\n"), blocks, references: env.references };
}

/** A link's address without its percent signs. */
export const readableAddress = (href: string): string => markdown.normalizeLinkText(href);

/** Any Markdown file's parts. `line` is where the body starts. */
export function splitMarkdown(text: string): EntryDocument & { line: number } {
  const whole = text.replace(/\r\n?/g, "\n");
  const document = splitText(whole) ?? { body: whole.trim() };
  return { ...document, line: whole.slice(0, whole.trimEnd().length - document.body.length).split("\n").length };
}
