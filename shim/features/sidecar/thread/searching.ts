import { stripAnsi } from "../../../../shared/ansi.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { plural } from "../../../../shared/text.ts";
import { SIDECAR_LIMITS } from "../limits.ts";
import { nameChunks } from "../preview/layout.ts";
import { capReply } from "../reply.ts";
import type { Request } from "../requests.ts";
import { type Clause, parseQuery } from "../search/query.ts";
import { type Found, type Hit, scanText, searchIndexes } from "../search/search.ts";
import { snippetOf } from "../search/snippet.ts";
import { recordReturned } from "../store/savings.ts";
import { chunkId, readChunks } from "../store/source.ts";
import { unlessPurged } from "../store/store.ts";
import { type Context, scopeLabel, selectSources } from "./context.ts";

const DEFAULT_HITS = 5;
const LINES_NAMED = 12;
const SOURCES_NAMED = 3;
/** Kept back for saying what is left out. */
const NOTE = { bytes: 1024, lines: 8 };

interface Asked {
  clauses: Clause[];
  needle: string;
  isWhole?: boolean;
  /** How many clauses a hit has that has them all. */
  terms: number;
}

function describeHit({ source, chunk, matched, runsOn }: Hit, { clauses, needle, isWhole, terms }: Asked): string {
  const content = readChunks(source, chunk, chunk + (runsOn ? 2 : 1)).toString();
  const firstLine = source.chunkLines[chunk] ?? 1;
  const { line, text, others } = snippetOf(content, firstLine, clauses, needle);
  const remarks = `${matched < terms ? `, ${matched} of ${terms} terms` : ""}${runsOn ? ", and on into the next chunk" : ""}`;
  const heading = `${chunkId(source, chunk)} (${source.tool}) line ${line}${remarks}`;
  if (isWhole) return `${heading}\n(from line ${firstLine})\n${stripAnsi(content)}`;
  const named = `${others.slice(0, LINES_NAMED).join(", ")}${others.length > LINES_NAMED ? ", …" : ""}`;
  const more = `[${plural(others.length, "more matching line")} in chunk ${chunk + 1}: ${named}. context_get shows them.]`;
  return [heading, text, ...(others.length > 0 ? [more] : [])].join("\n");
}

/** What comes after the first `offset` hits, and how to get it. */
function describeRest({ hits, uncompared }: Found, offset: number, terms: number): string[] {
  const rest = hits.slice(offset);
  if (rest.length + uncompared === 0) return [];
  const whole = rest.filter(({ matched }) => matched === terms);
  const bySource = [...Map.groupBy(whole.length > 0 ? whole : rest, ({ source }) => source.id)];
  const places = bySource
    .slice(0, SOURCES_NAMED)
    .map(([id, own]) => `${id} ${nameChunks(own.map(({ chunk }) => chunk))}`);
  const others = bySource.length - places.length;
  const share = whole.length < rest.length ? `, ${whole.length || "none"} with every term` : "";
  const facts = [
    rest.length > 0 && `${plural(rest.length, "more matching chunk")}${share}: ${places.join("; ")}`,
    others > 0 && `and in ${plural(others, "other source")}`,
    uncompared > 0 && `${plural(uncompared, "more source")} may match`,
  ];
  return [`[${facts.filter(Boolean).join("; ")}. Search again with offset ${offset}, or use context_get.]`];
}

export async function search(request: Request<"search">, context: Context): Promise<string> {
  const { query, limit = DEFAULT_HITS, offset = 0, full_content, ...filters } = request;
  const needle = query
    .trim()
    .replace(/^"(.*)"$|\*$/s, "$1")
    .toLowerCase();
  if (!needle) throw new SluiceError("invalid_request", "The query is empty. Give a word or a phrase to look for.");
  const clauses = parseQuery(query);
  const job = { sources: selectSources(context, filters), clauses, limit: offset + limit, signal: context.signal };
  const indexed = await searchIndexes(context.indexes, job);
  const found = indexed.hits.length > 0 ? indexed : await scanText(context.indexes, needle, job);
  const asked = { clauses, needle, isWhole: full_content, terms: found === indexed ? clauses.length : 1 };

  const shown: { hit: Hit; text: string }[] = [];
  const size = { ...NOTE };
  let next = offset;
  for (const hit of found.hits.slice(offset, offset + limit)) {
    const text = unlessPurged(() => describeHit(hit, asked), "");
    size.bytes += Buffer.byteLength(text) + 2;
    size.lines += text.split("\n").length + 1;
    if (shown.length > 0 && (size.bytes > SIDECAR_LIMITS.replyBytes || size.lines > SIDECAR_LIMITS.replyLines)) break;
    if (text) shown.push({ hit, text });
    next++;
  }
  if (shown.length === 0) {
    const past = offset > 0 ? ` past the first ${found.hits.length}` : "";
    return `No match${past} in ${plural(job.sources.length, "source")} of ${scopeLabel(filters.global)}.`;
  }

  const reply = capReply([...shown.map(({ text }) => text), ...describeRest(found, next, asked.terms)].join("\n\n"));
  for (const [source, own] of Map.groupBy(shown, ({ hit }) => hit.source)) {
    recordReturned(context, source, Math.round((Buffer.byteLength(reply) * own.length) / shown.length));
  }
  return reply;
}
