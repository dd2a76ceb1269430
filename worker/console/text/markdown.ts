import { posix } from "node:path";
import { unescape as decode } from "node:querystring";
import { raw } from "hono/html";
import MarkdownIt, { type Token } from "markdown-it";
import { omissionsIn } from "../../../shared/checks/omissions.ts";
import { type Parsed, parseMarkdown, readableAddress } from "../../../shared/markdown.ts";
import { escapeHtml, reveal } from "./reveal.ts";

/** A reference can be used any number of times, so without these a small file could make a huge page. */
const MAX_LINKS = 2000;
const MAX_LINK_CHARS = 2000;

/** GitHub's anchor, with a prefix that keeps an author's headings from taking the ids of the page around them. */
const anchorOf = (heading: string): string =>
  `md-${heading
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-")}`;

const textOf = ({ children }: Token): string =>
  (children ?? []).map(({ type, content }) => (type === "text" || type === "code_inline" ? content : "")).join("");

export interface Place {
  /** Of the file that is rendered. */
  path: string;
  /** The page for a file or folder of the same record, if it has one there. */
  hrefOf(path: string): string | undefined;
}

function resolve(target: string, { path, hrefOf }: Place): string | undefined {
  if (/^(?:https?:\/\/|mailto:)/i.test(target)) return target;
  if (/^(?:[a-z][\w+.-]*:|\/)/i.test(target)) return undefined;
  const [file = "", fragment] = target.split("#");
  const page = file && hrefOf(posix.join(posix.dirname(path), decode(file.replace(/\?.*/, "")), "."));
  return page === undefined ? undefined : page + (fragment ? `#${anchorOf(decode(fragment))}` : "");
}

const { renderer, options } = new MarkdownIt();
const { rules } = renderer;
const revealed = (tokens: Token[], at: number) => reveal(tokens[at]!.content);
const aside = (text: unknown): string => (text ? ` <span class="aside">${reveal(String(text))}</span>` : "");

rules.text = (tokens, at) => `${revealed(tokens, at)}`;
rules.code_inline = (tokens, at) => `<code>${revealed(tokens, at)}</code>`;
rules.fence = rules.code_block = (tokens, at) =>
  `<pre>${aside(tokens[at]!.info.trim()).trimStart()}<code>${revealed(tokens, at)}</code></pre>\n`;
rules.reference_definition = (tokens, at) => `<p>${aside(tokens[at]!.content)}</p>\n`;
rules.omission = (tokens, at) =>
  `<div class="omission"><b>Rendering hides some of this. A model reads:</b><pre>${revealed(tokens, at)}</pre></div>\n`;
rules.link_close = (tokens, at) => `</a>${aside(tokens[at]!.info)}`;
rules.table_open = () => '<div class="scroll" tabindex="0"><table>\n';
rules.table_close = () => "</table></div>\n";
// Loading an image would tell its host who reads the page, so it is only named.
rules.image = (tokens, at) => {
  const source = tokens[at]!.attrGet("href");
  const label = `Image: ${revealed(tokens, at)}`;
  const image = source
    ? `<a class="image" href="${escapeHtml(String(source))}" rel="noreferrer nofollow">${label}</a>`
    : `<span class="image">${label}</span>`;
  return image + aside(tokens[at]!.info);
};

/** Points each link at its page, and notes the address or label that was typed, to be shown after it. */
function redirectLinks(blocks: Token[], place: Place): void {
  const links = blocks.flatMap(({ children }) => children ?? []).filter(({ type }) => /^(link_|image)/.test(type));
  const opened: string[] = [];
  let count = 0;
  for (const link of links) {
    if (link.type === "link_close") {
      link.info = opened.pop() ?? "";
      continue;
    }
    const target = String(link.attrGet("href") ?? link.attrGet("src"));
    const typed = link.meta?.label ? `[${String(link.meta.label).toLowerCase()}]` : readableAddress(target);
    if (link.type === "image") link.info = typed;
    else opened.push(link.markup === "autolink" ? "" : typed);
    const page = count++ < MAX_LINKS && target.length <= MAX_LINK_CHARS && resolve(target, place);
    link.attrs = [];
    link.attrSet(page ? "href" : "title", page || "This link leads to no file of the record");
    link.attrSet("rel", "noreferrer nofollow");
  }
}

/** After each outermost block, the source of whatever in it has words that would not be shown. */
function withOmissions(parsed: Parsed): Token[] {
  const sourceOf = (start: number, end: number) => parsed.lines.slice(start, end).join("\n");
  const waiting = omissionsIn(parsed).reverse();
  const omitted = new Set(waiting.map(({ start }) => start));
  function omissionsBefore(line: number): Token[] {
    const due = waiting.splice(waiting.findLastIndex(({ start }) => start >= line) + 1).reverse();
    const content = due.map(({ start, end }) => sourceOf(start, end)).join("\n");
    return content ? [Object.assign(new MarkdownIt.Token("omission", "", 0), { content })] : [];
  }
  const tokens = parsed.blocks.flatMap((token) => {
    const { type, map, level } = token;
    if (type === "reference_definition" && omitted.has(map![0])) return [];
    if (type === "reference_definition") Object.assign(token, { content: sourceOf(...map!), hidden: false });
    return map && level === 0 ? [...omissionsBefore(map[0]), token] : [token];
  });
  return tokens.concat(omissionsBefore(Infinity));
}

function fitToPage(blocks: Token[]): void {
  const uses = new Map<string, number>();
  for (const [at, token] of blocks.entries()) {
    // The page has its own h1.
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(Number(token.tag[1]) + 1, 6)}`;
    if (token.type === "heading_open") {
      const anchor = anchorOf(textOf(blocks[at + 1]!));
      const earlier = uses.get(anchor) ?? 0;
      uses.set(anchor, earlier + 1);
      token.attrSet("id", earlier ? `${anchor}-${earlier}` : anchor);
    }
    // A browser would count on from the first item.
    if (token.type === "list_item_open" && token.info) token.attrSet("value", token.info);
    // A column's alignment comes as an inline style, which the CSP forbids.
    const style = token.attrGet("style");
    if (style) token.attrs = [["class", String(style).replace("text-align:", "align-")]];
  }
}

/** Markdown by anyone, as HTML that runs nothing and loads nothing. Raw HTML stays text, and no word is left out. */
export function renderMarkdown(text: string, place: Place) {
  const blocks = withOmissions(parseMarkdown(text));
  redirectLinks(blocks, place);
  fitToPage(blocks);
  return raw(renderer.render(blocks, options, {}));
}
