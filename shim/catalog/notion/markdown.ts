// A page's body as Markdown.
import * as z from "zod";
import { hasCode, SourceError } from "../remote/errors.ts";
import { plainId } from "../remote/remote.ts";
import type { NotionApi } from "./api.ts";

/** For every call that sends or gets Markdown. The default, `v1`, is deprecated. */
export const MARKDOWN_VERSION = { markdown_version: "v2" };

/** Each takes a request. Notion lists no more than this, so a page with as many may lack others. */
const MAX_UNKNOWN_BLOCKS = 100;
const UNKNOWN_TAG = /^([ \t]*)<unknown\b[^>\n]*>/gm;

const Markdown = z.object({
  markdown: z.string(),
  truncated: z.boolean().default(false),
  unknown_block_ids: z.array(z.string()).default([]),
});

const incomplete = () => new SourceError("CONTENT_INCOMPLETE");

/** Puts a block where the tag that names it stands, or at the end. */
function withBlock(markdown: string, id: string, block: string): string {
  const tag = [...markdown.matchAll(UNKNOWN_TAG)].find(([text]) => plainId(text).includes(plainId(id)));
  if (!tag) return `${markdown.trimEnd()}\n\n${block}`;
  const indented = block.trimEnd().replace(/^(?=.)/gm, tag[1]!);
  return markdown.slice(0, tag.index) + indented + markdown.slice(tag.index + tag[0].length);
}

/** The whole page: the blocks that Notion leaves out of one reply are fetched by their ids. */
export function markdownOf(api: NotionApi, pageId: string): Promise<string> {
  const asked = new Set<string>();
  async function read(id: string): Promise<string> {
    if (asked.add(plainId(id)).size > MAX_UNKNOWN_BLOCKS) throw incomplete();
    const reply = await api.call(Markdown, { path: `pages/${id}/markdown`, query: MARKDOWN_VERSION });
    // A block that has no Markdown, such as a bookmark, names itself again. Its tag stays.
    const missing = reply.unknown_block_ids.filter((block) => !asked.has(plainId(block)));
    if (reply.truncated && missing.length === 0) throw incomplete();
    let { markdown } = reply;
    for (const block of missing) {
      const text = await read(block).catch((error: unknown) => {
        throw hasCode(error, "NOT_FOUND", "ACCESS_DENIED", "REQUEST_REFUSED") ? incomplete() : error;
      });
      markdown = withBlock(markdown, block, text);
    }
    return markdown;
  }
  return read(pageId);
}
