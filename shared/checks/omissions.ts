// What rendering leaves out. Each block's words are compared with its source, so no way to hide text needs a rule.
import type { Token } from "markdown-it";
import { type Parsed, readableAddress } from "../markdown.ts";

/** Lines of the source, counted from 0, with words that a rendered page lacks. */
export interface Omission {
  start: number;
  end: number;
  /** The type of the block's token. Absent if the lines gave none. */
  type?: string;
}

interface Block {
  type?: string;
  end?: number;
  shown: string[];
}

const LEAVES = new Set(["paragraph_open", "heading_open", "tr_open", "fence", "code_block", "reference_definition"]);
const SENTENCE_WORDS = 4;

/** Anything between spaces and Markdown's own punctuation. */
const wordsOf = (text: string): string[] => text.replace(/&amp;/gi, "&").match(/[^\s!-/:-@[-`{-~]+/g) ?? [];

/** A link's address or label is no message to a model, unless it reads like one. */
const unlessSentence = (text: string): string =>
  text.split(/\s+/, SENTENCE_WORDS).length < SENTENCE_WORDS ? text : "";

function addressOf(href: string): string {
  const readable = readableAddress(href);
  return unlessSentence(readable) && `${href} ${readable}`;
}

function shownInline(token: Token, at: number, all: Token[]): string {
  const { type, content, meta } = token;
  const isLink = type === "image" || (type === "link_open" && all[at + 1]?.type !== "link_close");
  if (!isLink) return content;
  const href = String(token.attrGet("href") ?? token.attrGet("src"));
  return `${content} ${meta?.label ? unlessSentence(String(meta.label)) : addressOf(href)}`;
}

/** By first line, what a reader gets of each block. */
function blocksOf({ blocks, references }: Parsed): Map<number, Block> {
  const used = new Set(blocks.flatMap(({ children }) => children ?? []).map(({ meta }) => meta?.label));
  function shownOf({ type, content, children, info, meta }: Token): string[] {
    if (children?.length) return children.map(shownInline);
    // Of two definitions, only the first counts.
    if (type === "reference_definition" && used.delete(meta!.label))
      return [String(meta!.label), addressOf(references[String(meta!.label)]!.href)];
    // A list item's number, or a fence's language.
    return info ? [info.trim().split(/\s/, 1)[0]!, content] : [content];
  }

  const byLine = new Map<number, Block>();
  let block: Block = { shown: [] };
  for (const token of blocks) {
    const { type, map } = token;
    if (map) {
      block = byLine.get(map[0]) ?? { shown: [] };
      byLine.set(map[0], block);
      if (LEAVES.has(type)) Object.assign(block, { type, end: map[1] });
    }
    if (token.nesting >= 0) for (const piece of shownOf(token)) if (piece) block.shown.push(piece);
  }
  return byLine;
}

/** Most blocks are their source with some punctuation taken out, which is far quicker to see than to count words. */
function isVerbatim(shown: string[], source: string): boolean {
  let [at, between] = [0, ""];
  for (const piece of shown) {
    const found = source.indexOf(piece, at);
    if (found < 0) return false;
    between += source.slice(at, found);
    at = found + piece.length;
  }
  return wordsOf(between + source.slice(at)).length === 0;
}

/** Whether `shown` has each word of `source`, as many times. The parser gives labels in capitals. */
function hasEveryWord(shown: string, source: string): boolean {
  const counts = new Map<string, number>();
  for (const word of wordsOf(shown.toUpperCase())) counts.set(word, (counts.get(word) ?? 0) + 1);
  return wordsOf(source.toUpperCase()).every((word) => {
    const left = counts.get(word) ?? 0;
    counts.set(word, left - 1);
    return left > 0;
  });
}

export function omissionsIn(parsed: Parsed): Omission[] {
  const blocks = blocksOf(parsed);
  const omissions: Omission[] = [];
  for (let start = 0; start < parsed.lines.length; ) {
    const { type, end = start + 1, shown = [] } = blocks.get(start) ?? {};
    const source = parsed.lines.slice(start, end).join("\n");
    const isWhole = isVerbatim(shown, source) || hasEveryWord(shown.join(" "), source);
    if (!isWhole) omissions.push({ start, end, type });
    start = end;
  }
  return omissions;
}
