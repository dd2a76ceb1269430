import { posix } from "node:path";
import { unescape as decode } from "node:querystring";
import { raw } from "hono/html";
import MarkdownIt, { type Token } from "markdown-it";
import { foldName } from "../../../shared/records/names.ts";
import { escapeHtml, reveal } from "./reveal.ts";

/** A reference can be used any number of times, so without these a small file could make a huge page. */
const MAX_LINKS = 2000;
const MAX_LINK_CHARS = 2000;

/** Keeps an author's headings from taking the ids of the page around them. */
const anchorOf = (heading: string): string => `md-${foldName(heading)}`;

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

const markdown = new MarkdownIt({ html: false });
const { rules } = markdown.renderer;
const revealed = (tokens: Token[], at: number) => reveal(tokens[at]!.content);

rules.text = (tokens, at) => `${revealed(tokens, at)}`;
rules.code_inline = (tokens, at) => `<code>${revealed(tokens, at)}</code>`;
rules.fence = rules.code_block = (tokens, at) => `<pre tabindex="0"><code>${revealed(tokens, at)}</code></pre>\n`;
rules.table_open = () => '<div class="scroll" tabindex="0"><table>\n';
rules.table_close = () => "</table></div>\n";
// Loading an image would tell its host who reads the page, so it is only named.
rules.image = (tokens, at) => {
  const source = tokens[at]!.attrGet("href");
  const label = `Image: ${revealed(tokens, at)}`;
  return source
    ? `<a class="image" href="${escapeHtml(String(source))}" rel="noreferrer nofollow">${label}</a>`
    : `<span class="image">${label}</span>`;
};

function redirectLinks(blocks: Token[], place: Place): void {
  const links = blocks.flatMap(({ children }) => children ?? []).filter(({ type }) => /^(link_open|image)$/.test(type));
  for (const [at, link] of links.entries()) {
    const target = String(link.attrGet("href") ?? link.attrGet("src"));
    const page = at < MAX_LINKS && target.length <= MAX_LINK_CHARS && resolve(target, place);
    link.attrs = [];
    link.attrSet(page ? "href" : "title", page || "This link leads to no file of the record");
    link.attrSet("rel", "noreferrer nofollow");
  }
}

function fitToPage(blocks: Token[]): void {
  for (const [at, token] of blocks.entries()) {
    // The page has its own h1.
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(Number(token.tag[1]) + 1, 6)}`;
    if (token.type === "heading_open") token.attrSet("id", anchorOf(blocks[at + 1]!.content));
    // A column's alignment comes as an inline style, which the CSP forbids.
    const style = token.attrGet("style");
    if (style) token.attrs = [["class", String(style).replace("text-align:", "align-")]];
  }
}

/** Markdown by anyone, as HTML that runs nothing and loads nothing. Raw HTML in it stays text. */
export function renderMarkdown(text: string, place: Place) {
  const blocks = markdown.parse(text, {});
  redirectLinks(blocks, place);
  fitToPage(blocks);
  return raw(markdown.renderer.render(blocks, markdown.options, {}));
}
