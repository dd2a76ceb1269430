import { formatBytes, MiB } from "../../../shared/limits.ts";
import { redact } from "../../../shared/redaction/redact.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { parseJson } from "../../lib/files.ts";
import { run } from "../../lib/process.ts";
import type { Invocation } from "../../settings/places.ts";
import type { GatherCache } from "./cache.ts";
import { type Result, resultsIn } from "./results.ts";
import type { OutsideSource } from "./sources.ts";

const MAX_OUTPUT_BYTES = 2 * MiB;

const PADDED = "the query got a leading space so as not to be an option; put -- before {query} in its command";

export interface Found {
  results: Result[];
  cached?: boolean;
  /** Why there are no results, or only some. */
  problem?: string;
}

/** A place that gather can query: a program, the catalog or the sidecar. */
export interface Provider {
  id: string;
  fallback?: string;
  /** The question to ask for a briefing, if it has a part in one. */
  briefing?: string;
  isInstalled: boolean;
  ask(query: string, options: { refresh?: boolean; signal?: AbortSignal }): Promise<Found>;
}

/** The query is one argument. Unless `--` has ended the options, a space before it keeps it from being read as one. */
export function argvFor(template: string[], query: string): string[] {
  const endOfOptions = template.indexOf("--");
  return template.map((word, at) => {
    const mayBeOption = word.startsWith("{query}") && /^[-@+]/.test(query) && (endOfOptions < 0 || at < endOfOptions);
    return (mayBeOption ? " " : "") + word.replaceAll("{query}", () => query);
  });
}

export function providerOf(source: OutsideSource, { cwd, env }: Invocation, cache: GatherCache): Provider {
  const { id, command, timeoutMs, ttl, fallback, briefing, isInstalled } = source;
  async function ask(query: string, { refresh, signal }: Parameters<Provider["ask"]>[1]): Promise<Found> {
    if (!isInstalled) return { results: [], problem: `${command[0]} is not on the PATH` };
    const argv = argvFor(command, query);
    const key = [argv, cwd, source.output];
    const kept = !refresh && cache.get(key);
    if (kept) return { results: kept, cached: true };

    const launch = { cwd, env, timeoutMs, signal, maxBytes: MAX_OUTPUT_BYTES };
    const { ending, status, stdout, stderr } = await run(argv, launch);
    const results = resultsIn(stdout, source);
    // Search programs exit with 1 when they find nothing.
    if (ending === "exit" && (status === 0 || (status === 1 && `${stdout}${stderr}`.trim() === ""))) {
      const isPadded = argv.some((word) => word.startsWith(` ${query}`));
      if (isPadded && results.length === 0) return { results, problem: PADDED };
      if (ttl > 0) cache.set(key, id, results, ttl);
      return { results };
    }
    // Plain text from a program that failed is its complaint, not an answer.
    const isComplaint = ending === "exit" && !stderr.trim() && parseJson(stdout) === undefined;
    const complaint = clip(oneLine(redact(isComplaint ? stdout : stderr)), 200);
    const problems = {
      exit: `it failed with exit code ${status}${complaint && `: ${complaint}`}`,
      missing: `${command[0]} cannot be started`,
      timeout: `it timed out after ${timeoutMs / 1000} s`,
      abort: "it was stopped",
      overflow: `its output was cut at ${formatBytes(MAX_OUTPUT_BYTES)}`,
    };
    return { results: isComplaint ? [] : results, problem: problems[ending] };
  }
  return { id, fallback, briefing, isInstalled, ask };
}
