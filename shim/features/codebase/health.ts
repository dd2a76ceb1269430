import * as z from "zod";

const RETRIEVAL_TOOLS = [
  "codebase_context",
  "codebase_edit_context",
  "architecture_context",
  "code_communities",
  "codebase_peek",
  "codebase_search",
  "find_similar",
  "implementation_lookup",
  "call_graph",
  "call_graph_path",
  "pr_impact",
];

export interface IndexReply {
  isError: boolean;
  text: string;
  details: unknown;
}

/** `problem` is absent when the index is current. */
export interface Health {
  problem?: string;
}

const count = z.number().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);
const Details = z
  .object({
    indexed: flag,
    failedChunks: count,
    failedBatchesCount: count,
    migrationRequired: flag,
    resetCorruptedIndex: flag,
    compatibility: z.object({ compatible: flag }).optional().catch(undefined),
  })
  .catch({});

const BAD_QUERY =
  /^validation failed for tool|(?:input|argument|parameter)s? validation|invalid (?:arg|param|query)|(?:query|argument|parameter)\S* (?:is required|must)/i;

function problemInDetails(details: unknown): string | undefined {
  const { indexed, failedChunks, failedBatchesCount, migrationRequired, resetCorruptedIndex, compatibility } =
    Details.parse(details);
  if (indexed === false || resetCorruptedIndex) return "not built";
  if (compatibility?.compatible === false) return "incompatible";
  if (migrationRequired) return "needs migration";
  return failedChunks || failedBatchesCount ? "partly built" : undefined;
}

/** What a reply of `index_status` or `index_codebase` says of the index. */
export function healthFromUpkeep({ isError, text, details }: IndexReply): Health {
  const signs: [boolean, string][] = [
    [text.includes("INDEX_BUSY"), "busy"],
    [text.includes("COMPATIBILITY WARNING:"), "incompatible"],
    [text.includes("INDEXING WARNING"), "partly built"],
    [/not indexed/i.test(text), "not built"],
    [isError || text.trim() === "", "failing"],
  ];
  return { problem: problemInDetails(details) ?? signs.find(([isSeen]) => isSeen)?.[1] };
}

/** What a tool's reply says of the index, if anything. Source code in a result is never read as a diagnosis. */
export function healthFrom(tool: string, input: Record<string, unknown>, reply: IndexReply): Health | undefined {
  const isOneOf = (names: string[]) => names.some((name) => tool === name || tool.endsWith(`_${name}`));
  if (reply.isError && !isOneOf(["index_status"]) && BAD_QUERY.test(reply.text)) return undefined;
  if (isOneOf(["index_status", "index_codebase"])) return input.estimateOnly ? undefined : healthFromUpkeep(reply);
  const problem = isOneOf(RETRIEVAL_TOOLS)
    ? (problemInDetails(reply.details) ?? (reply.isError ? "failing" : undefined))
    : undefined;
  return problem ? { problem } : undefined;
}
