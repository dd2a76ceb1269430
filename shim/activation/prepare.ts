import { failureOf, SluiceError } from "../../shared/errors.ts";
import { splitDocument } from "../../shared/records/document.ts";
import { atVersion, revalidate } from "../catalog/lookup.ts";
import type { Workspace } from "../catalog/workspace.ts";
import { finishesWithin } from "../waiting.ts";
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
  const references = referencesIn(prompt, accepted);
  await revalidate(workspace.catalog, references);
  const { requests, ...rest } = await requestsOf(prompt, workspace, references);
  const { team } = workspace.catalog;
  // What a rule loads must not have been revoked either.
  if (requests.some(({ record, ruleIds }) => record.source === team && ruleIds.length > 0)) await team?.revalidate();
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
