import { InvalidArgumentError } from "commander";
import { SluiceError } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import { describeFailure } from "../catalog/status.ts";
import { type Workspace, workspaceOpener } from "../catalog/workspace.ts";
import { ApiClient } from "../manage/client.ts";
import { findLogin } from "../settings/login.ts";
import type { Invocation } from "../settings/places.ts";
import { warn } from "./output.ts";

export const invocation: Invocation = { env: process.env, cwd: process.cwd(), trustsProject: true };

/** A command's work ends with its process. */
export const lifetime = new AbortController().signal;

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

export function parseName(text: string): string {
  if (foldName(text)) return foldName(text);
  throw new InvalidArgumentError("A name needs a letter or a digit.");
}

/** For an option that can be given several times. */
export const repeated =
  <T>(parse: (text: string) => T) =>
  (text: string, earlier: T[] = []): T[] => [...earlier, parse(text)];

export function teamClient(): ApiClient {
  const login = findLogin(invocation);
  if (!login)
    throw new SluiceError("no_login", "Not logged in. Run `sluice login URL`, or set SLUICE_URL and SLUICE_TOKEN.");
  const client = new ApiClient(login);
  // The check is refused too, which takes the team's text off this machine.
  client.onRefusal = updateCache;
  return client;
}

export const workspace = (agent?: string): Promise<Workspace> => workspaceOpener(lifetime)({ ...invocation, agent });

/** The workspace, brought up to date. An unreachable Worker is a warning if the cache can stand in for it. */
export async function currentWorkspace({
  needsEverySource = false,
  agent,
}: {
  needsEverySource?: boolean;
  agent?: string;
} = {}): Promise<Workspace> {
  const opened = await workspace(agent);
  for (const problem of opened.problems) warn(problem);
  // With nothing to look in, the reason is that there is no usable login.
  if (opened.catalog.configured.length === 0) teamClient();
  await opened.catalog.refresh();

  const statuses = opened.catalog.configured.map((source) => source.status());
  const canDoWithout = !needsEverySource && statuses.some(({ records }) => records > 0);
  for (const status of statuses) {
    const { failure } = status;
    if (failure && (!canDoWithout || failure.code === "unauthorized"))
      throw new SluiceError(failure.code, failure.message);
    for (const problem of [describeFailure(status) ?? [], status.problems].flat()) warn(problem);
  }
  return opened;
}

/** So that this machine's agents have the change on their next prompt. */
export async function updateCache(): Promise<void> {
  await (await workspace()).team?.updateCache();
}
