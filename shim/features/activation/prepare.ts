import { TEAM } from "../../../shared/activation/lookup.ts";
import { findReferences, type Reference } from "../../../shared/activation/references.ts";
import { failureToLoad, type LoadFailure, type LoadRequest, requestsOf } from "../../../shared/activation/requests.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { splitDocument } from "../../../shared/records/document.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { resolve, revalidate } from "../../catalog/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { nearMisses } from "./near-misses.ts";
import { resolverOf } from "./resolver.ts";
import { rulesOf } from "./rule-files.ts";

/** By token, what it meant when the user took it from the completion menu. */
export type Accepted = ReadonlyMap<string, Specifier>;

export interface Opened extends LoadRequest<CatalogRecord> {
  body: string;
  /** The rest of the prompt that named it. */
  request?: string;
  ms: number;
}

export interface Loads {
  opened: Opened[];
  failures: LoadFailure<CatalogRecord>[];
}

/** All that a prompt loads, fetched and verified. What the model already has is decided when it is sent. */
export interface Prepared extends Loads {
  /** For the user, once each. */
  warnings: string[];
  /** The prompt without its references. */
  prose: string;
}

export async function openWithin(
  request: LoadRequest<CatalogRecord>,
  ms: number,
  advice = "Try again, or take it out of the prompt.",
): Promise<Opened> {
  const start = performance.now();
  const opening = request.record.open(request.version);
  if (!(await finishesWithin(opening, ms)))
    throw new SluiceError("unreachable", `It did not arrive in ${ms / 1000} s. ${advice}`);
  const { record, bytes } = await opening;
  return { ...request, record, body: splitDocument(bytes).body, ms: Math.round(performance.now() - start) };
}

function failureFor(request: LoadRequest<CatalogRecord>, error: unknown): LoadFailure<CatalogRecord> {
  const isGone = (error as NodeJS.ErrnoException).code === "ENOENT";
  return failureToLoad(request, isGone ? new SluiceError("not_found", "Its file is gone.") : error);
}

const isTeams = ({ record }: LoadRequest<CatalogRecord>): boolean => record.source.id === TEAM;

/** For what was prepared a while ago, as for a queued prompt: whatever has been withdrawn since becomes a failure. */
export async function rechecked(prepared: Loads, catalog: Catalog): Promise<Loads> {
  await catalog.check(prepared.opened.some(isTeams) ? "load" : "offer");
  const current: Loads = { opened: [], failures: [...prepared.failures] };
  for (const one of prepared.opened) {
    const blocked = catalog.whyBlocked(one.record);
    if (blocked) current.failures.push(failureFor(one, blocked));
    else current.opened.push(one);
  }
  return current;
}

async function requestsIn(prompt: string, references: Reference[], workspace: Workspace) {
  const { rules, problems } = await rulesOf(workspace);
  const { skippedRules, warnings, unknown, ...rest } = await requestsOf(
    prompt,
    references,
    rules,
    resolverOf(workspace),
  );
  const tooSlow = skippedRules.map(
    ({ id, origin }) => `${origin}: the rule ${id} took too long, and was skipped. Simplify its pattern.`,
  );
  return {
    ...rest,
    warnings: [...problems, ...tooSlow, ...warnings, ...nearMisses(unknown, prompt, workspace.catalog)],
  };
}

/** Loading a team record calls for a more current catalog than offering does, so a change means asking again. */
async function checkedRequests(prompt: string, workspace: Workspace, accepted?: Accepted) {
  const { catalog } = workspace;
  const references = findReferences(prompt).map((reference) => ({ ...reference, ...accepted?.get(reference.text) }));
  const distinct = new Map(references.map((reference) => [reference.text, reference]));
  await Promise.all([revalidate(catalog, [...distinct.values()]), catalog.check("offer")]);
  const { etag } = catalog;
  const all = await requestsIn(prompt, references, workspace);
  if (!all.requests.some(isTeams)) return all;
  await catalog.check("load");
  return catalog.etag === etag ? all : requestsIn(prompt, references, workspace);
}

interface Options {
  accepted?: Accepted;
  progress?(text: string): void;
  /** Whether a failure will stop the prompt, so that the rest need not be fetched. */
  mayRefuse?: boolean;
  endsAt?: number;
}

export async function prepare(
  prompt: string,
  workspace: Workspace,
  { accepted, progress, mayRefuse, endsAt = Infinity }: Options = {},
): Promise<Prepared> {
  const { requests, ...rest } = await checkedRequests(prompt, workspace, accepted);
  const prepared: Prepared = { ...rest, opened: [] };
  if (requests.length === 0 || (mayRefuse && rest.failures.some(({ blocks }) => blocks))) return prepared;

  progress?.(`Loading ${[...new Set(requests.map(({ record }) => `$${record.name}`))].join(", ")}`);
  const timeoutMs = Math.min(workspace.settings.values["activation.timeoutMs"], endsAt - Date.now());
  const outcomes = await Promise.allSettled(requests.map((request) => openWithin(request, timeoutMs)));
  for (const [at, outcome] of outcomes.entries()) {
    if (outcome.status === "fulfilled")
      prepared.opened.push({ ...outcome.value, request: outcome.value.ruleIds.length === 0 ? rest.prose : undefined });
    else prepared.failures.push(failureFor(requests[at]!, outcome.reason));
  }
  return prepared;
}

/** Enough to find a loaded record again, in another process too. */
export const specifierOf = ({ record: { name, source, id, version } }: Opened): Specifier => ({
  name,
  namespace: source.id.toLowerCase(),
  id,
  version,
});

/** Opens again what earlier prompts loaded, leaving out whatever has gone or been withdrawn since. */
export async function reopen(specifiers: Specifier[], { catalog, settings }: Workspace): Promise<Loads> {
  const opening = specifiers.flatMap((one) => {
    const found = resolve(catalog, one);
    if (found.outcome !== "found") return [];
    const request = { record: found.record, version: one.version, query: one.name, ruleIds: [] };
    return openWithin(request, settings.values["activation.timeoutMs"]);
  });
  const opened = (await Promise.allSettled(opening)).flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  return { ...(await rechecked({ opened, failures: [] }, catalog)), failures: [] };
}
