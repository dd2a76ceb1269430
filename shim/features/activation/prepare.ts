import { failureOf, SluiceError } from "../../../shared/errors.ts";
import { splitDocument } from "../../../shared/records/document.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { atVersion, resolve, revalidate } from "../../catalog/lookup.ts";
import type { Wanted } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { type Failure, type Request, type Requests, requestsOf } from "./requests.ts";
import { type Accepted, referencesIn } from "./resolve.ts";

export interface Opened extends Request {
  body: string;
  ms: number;
}

/** All that a prompt loads, fetched and verified. What the model already has is decided when it is sent. */
export interface Prepared extends Omit<Requests, "requests"> {
  opened: Opened[];
}

async function open(request: Request): Promise<Opened> {
  const start = performance.now();
  const record = await atVersion(request.record, request.version);
  const { body } = splitDocument(await record.open());
  return { ...request, record, body, ms: Math.round(performance.now() - start) };
}

async function openWithin(request: Request, ms: number): Promise<Opened> {
  const opening = open(request);
  if (await finishesWithin(opening, ms)) return opening;
  throw new SluiceError("unreachable", `It did not arrive in ${ms / 1000} s. Try again, or take it out of the prompt.`);
}

/** What is gone cannot be waited for, and a rule must not be able to stop the user from writing. */
function failureFor({ query, ruleIds }: Request, error: unknown): Failure {
  if ((error as NodeJS.ErrnoException).code === "ENOENT") return { query, blocks: false, reason: "Its file is gone." };
  const { code, message } = failureOf(error);
  return { query, blocks: code !== "not_found" && code !== "revoked" && ruleIds.length === 0, reason: message };
}

export type Loads = Pick<Prepared, "opened" | "failures">;

const isTeams = ({ record }: Request, { team }: Catalog): boolean => record.source === team;

/** For what was prepared a while ago, as for a queued prompt: whatever has been withdrawn since becomes a failure. */
export async function rechecked(prepared: Loads, catalog: Catalog): Promise<Loads> {
  await catalog.team?.checkBefore(prepared.opened.some((one) => isTeams(one, catalog)) ? "load" : "offer");
  const current: Loads = { opened: [], failures: [...prepared.failures] };
  for (const one of prepared.opened) {
    const objection = catalog.objectionTo(one.record);
    if (objection) current.failures.push(failureFor(one, objection));
    else current.opened.push(one);
  }
  return current;
}

/** What a prompt asks for, by a catalog that is as current as that calls for. */
async function checkedRequests(prompt: string, workspace: Workspace, accepted?: Accepted): Promise<Requests> {
  const { catalog } = workspace;
  const { team } = catalog;
  const references = referencesIn(prompt, accepted);
  await Promise.all([revalidate(catalog, references), team?.checkBefore("offer")]);
  const tag = team?.tag;
  const all = await requestsOf(prompt, workspace, references);
  if (!all.requests.some((request) => isTeams(request, catalog))) return all;
  await team?.checkBefore("load");
  return team?.tag === tag ? all : requestsOf(prompt, workspace, references);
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
    if (outcome.status === "fulfilled") prepared.opened.push(outcome.value);
    else prepared.failures.push(failureFor(requests[at]!, outcome.reason));
  }
  return prepared;
}

/** Enough to find a loaded record again, in another process too. */
export const wantedOf = ({ record: { name, source, id, version } }: Opened): Wanted => ({
  name,
  namespace: source.id.toLowerCase(),
  id,
  version,
});

/** Opens again what earlier prompts loaded, leaving out whatever has gone or been withdrawn since. */
export async function reopen(wanted: Wanted[], { catalog, settings }: Workspace): Promise<Loads> {
  const opening = wanted.flatMap((one) => {
    const found = resolve(catalog, one);
    if (found.outcome !== "found") return [];
    const request = { record: found.record, version: one.version, query: one.name, ruleIds: [] };
    return openWithin(request, settings.values["activation.timeoutMs"]);
  });
  const opened = (await Promise.allSettled(opening)).flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  return { ...(await rechecked({ opened, failures: [] }, catalog)), failures: [] };
}
