import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { redact } from "../../../shared/redaction/redact.ts";
import type { Found, Provider } from "./ask.ts";

export const MAX_QUERY_CHARS = 2000;

export interface GatherRequest {
  query: string;
  /** Without these, every source that is installed. */
  sources?: string[];
  refresh?: boolean;
  /** Ask for background on a topic, to hand to a research skill. */
  briefing?: boolean;
  /** The only sources that a fallback may go to. */
  mayFallBackTo?: string[];
}

export interface SourceReply extends Found {
  source: string;
  query: string;
  latency_ms: number;
  fallback_for?: string;
}

export interface Gathered {
  mode: "single" | "parallel" | "augmented";
  query: string;
  replies: SourceReply[];
  ms: number;
}

const asProblem = (error: unknown): Found => ({ results: [], problem: messageOf(error) });

function chosenBy({ sources, briefing }: GatherRequest, providers: Provider[]): Provider[] {
  if (!sources?.length) return providers.filter((provider) => provider.isInstalled && (!briefing || provider.briefing));
  return [...new Set(sources)].map((id) => {
    const provider = providers.find((one) => one.id === id.toLowerCase());
    if (provider) return provider;
    throw new SluiceError("not_found", `No source is named "${id}". Use ${providers.map((one) => one.id).join(", ")}.`);
  });
}

/** Asks the sources side by side. One that yields nothing because of a problem hands over to its fallback. */
export async function gather(request: GatherRequest, providers: Provider[], signal?: AbortSignal): Promise<Gathered> {
  if (request.query.length > MAX_QUERY_CHARS)
    throw new SluiceError("too_large", `A query has at most ${MAX_QUERY_CHARS} characters. Shorten it.`);
  const query = redact(request.query.replaceAll("\0", "")).trim();
  if (!query) throw new SluiceError("invalid_request", "The query is empty. Say what to look for.");
  const chosen = chosenBy(request, providers);
  const asked = new Set(chosen);
  const start = performance.now();

  async function ask(provider: Provider, fallback_for?: string): Promise<SourceReply[]> {
    const began = performance.now();
    const question = ((request.briefing && provider.briefing) || "{query}").replaceAll("{query}", () => query);
    const {
      results,
      cached = false,
      problem,
    } = await provider.ask(question, { refresh: request.refresh, signal }).catch(asProblem);
    const latency_ms = Math.round(performance.now() - began);
    const reply = { source: provider.id, query: question, results, cached, latency_ms, problem, fallback_for };

    const next = providers.find(
      ({ id, isInstalled }) => id === provider.fallback && isInstalled && (request.mayFallBackTo?.includes(id) ?? true),
    );
    if (!problem || results.length > 0 || fallback_for || !next || asked.has(next) || signal?.aborted) return [reply];
    asked.add(next);
    return [reply, ...(await ask(next, provider.id))];
  }
  const replies = (await Promise.all(chosen.map((provider) => ask(provider)))).flat();
  const isSingle = replies.length === 1 && request.sources?.length === 1;
  const mode = request.briefing ? "augmented" : isSingle ? "single" : "parallel";
  return { mode, query, replies, ms: Math.round(performance.now() - start) };
}
