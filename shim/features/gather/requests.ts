import { clip } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { homeOf } from "../../settings/places.ts";
import { GatherCache } from "./cache.ts";
import { type GatherRequest, gather, MAX_QUERY_CHARS } from "./gather.ts";
import { detectIntent } from "./intent.ts";
import { providersOf, type Storage } from "./providers.ts";
import { boundedReply } from "./reply.ts";
import type { OutsideSource } from "./sources.ts";

const USAGE = `Usage:
  /gather [--refresh] [--brief] [--source=ID] QUERY
  /gather sources|stats|clear`;
/** OMP sends the prompt without us after 30 s. */
const AUTOMATIC_DEADLINE_MS = 20_000;

export interface GatherContext {
  workspace: Workspace;
  sessionId: string;
  storage?: Storage;
  signal: AbortSignal;
}

const cacheOf = ({ workspace, sessionId }: GatherContext) => new GatherCache(homeOf(workspace.invocation), sessionId);

export async function gatherFor(request: GatherRequest, context: GatherContext) {
  const { workspace, storage, signal } = context;
  return boundedReply(await gather(request, providersOf(workspace, cacheOf(context), storage), signal), storage);
}

/** Only these exact words at the start are flags. Anything else, dashes and all, is the query. */
function parseArguments(args: string): GatherRequest {
  const [, flags = "", query = ""] = /^((?:--(?:refresh|brief|source=\S+)(?:\s+|$))*)(.*)$/s.exec(args) ?? [];
  const words = flags.split(/\s+/);
  const sources = words.flatMap((word) =>
    word.startsWith("--source=") ? word.slice("--source=".length).split(",") : [],
  );
  return { query, sources, refresh: words.includes("--refresh"), briefing: words.includes("--brief") };
}

/** `/gather`, or with `source`, that source's own command. */
export async function runCommand(
  args: string,
  context: GatherContext,
  source?: string,
): Promise<{ shown: string; forModel?: string }> {
  if (parseArguments(args).query === "") return { shown: source ? `Usage: /${source} [--refresh] QUERY` : USAGE };
  if (source) return gatherFor({ ...parseArguments(args), sources: [source] }, context);
  const cache = cacheOf(context);
  if (args === "clear") cache.clear();
  if (args === "stats" || args === "clear") {
    const lines = cache.stats().map((one) => `${one.source}: ${one.fresh} fresh, ${one.expired} expired`);
    return { shown: lines.join("\n") || "This session's gather cache is empty." };
  }
  if (args !== "sources") return gatherFor(parseArguments(args), context);
  const providers = providersOf(context.workspace, cache, context.storage);
  return {
    shown: providers.map(({ id, isInstalled }) => `${id}: ${isInstalled ? "ready" : "not on the PATH"}`).join("\n"),
  };
}

/** What a prompt's intent adds: the answers of the sources that may run by themselves, and word of the others. */
export async function forPrompt(
  prompt: string,
  installed: OutsideSource[],
  context: GatherContext,
  { mayAsk, howToAsk }: { mayAsk: boolean; howToAsk(sources: string[]): string },
): Promise<string[]> {
  const { values } = context.workspace.settings;
  const allowed = mayAsk ? values["gather.auto"] : [];
  const intents = await detectIntent(prompt, installed, values["gather.threshold"]);
  const { run = [], suggest = [] } = Object.groupBy(intents, ({ source }) =>
    allowed.includes(source) ? "run" : "suggest",
  );
  const texts: string[] = [];
  if (run.length > 0) {
    const request = {
      query: clip(prompt, MAX_QUERY_CHARS),
      sources: run.map(({ source }) => source),
      mayFallBackTo: allowed,
    };
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(AUTOMATIC_DEADLINE_MS)]);
    texts.push((await gatherFor(request, { ...context, signal })).forModel);
  }
  if (suggest.length > 0 && values["gather.suggest"]) {
    const named = suggest.map(({ source, confidence }) => `${source} (confidence ${confidence})`).join(" and ");
    const how = howToAsk(suggest.map(({ source }) => source));
    texts.push(`<sluice-suggestion>This may need context from ${named}. If it does, ${how}</sluice-suggestion>`);
  }
  return texts;
}
