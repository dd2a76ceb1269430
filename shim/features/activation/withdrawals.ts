// What a conversation is told when the team takes back a team skill that it holds.
import { TEAM } from "../../../shared/activation/lookup.ts";
import { markedLine } from "../../../shared/marks.ts";
import { describeRevocation } from "../../../shared/records/revocation.ts";
import { snapshotIn } from "../../catalog/snapshot-cache.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import type { Choice } from "../../conversation/marker.ts";
import { attributes, escapeText } from "../../conversation/markup.ts";
import { pathModeOf, showLocation } from "../../conversation/paths.ts";

export interface Note {
  forModel: string;
  /** Absent for a skill that the conversation does not hold. */
  forUser?: string;
}

const STATUSES = ["revoked", "rolled-back", "trial-ended", "reinstated"] as const;
type Status = (typeof STATUSES)[number];

const tagOf = (snapshot: string, status: Status): string =>
  `<sluice-note ${attributes({ snapshot, standing: status })}>`;

function lastTold(snapshot: string, conversation: Conversation): Status | undefined {
  for (const text of conversation.visible().toReversed()) {
    const status = STATUSES.find((one) => text.includes(tagOf(snapshot, one)));
    if (status) return status;
  }
}

function newsOf({ name, version = 0, trial }: Choice, snapshot: string, isHeld: boolean, workspace: Workspace) {
  const withdrawals = workspace.team?.withdrawals;
  const instead = () => {
    const live = workspace.catalog.get(name, TEAM);
    return live ? ` If you still need it, read ${showLocation(live, pathModeOf(workspace))}.` : "";
  };
  const revocation = withdrawals?.revocationOf(snapshot);
  const stop = (status: Status, news: string, advice: string) => ({ status, news, advice: advice + instead() });
  if (revocation)
    return stop("revoked", describeRevocation(revocation), "Stop following it, and run none of its files.");
  if (isHeld && withdrawals?.isRolledBack(name, version) && !withdrawals.isLive(name, snapshot))
    return stop("rolled-back", `The team rolled back version ${version} of ${name}.`, "Stop following it.");
  if (trial && withdrawals?.hasTrialEnded(name, snapshot))
    return stop("trial-ended", `The trial of version ${version} of ${name} has ended.`, "Stop following it.");
}

/** One note for each skill whose status is not what the model was last told. */
export function withdrawalNotes(conversation: Conversation): Note[] {
  const { workspace } = conversation;
  const withdrawals = workspace.team?.withdrawals;
  if (!withdrawals) return [];
  const { advertised, loaded, read } = conversation.history;
  const inUse = [...loaded.values(), ...read].flatMap((choice) => [...(choice.siblings ?? []), choice]);
  const held = new Set(inUse.map(({ cached }) => cached));
  const choices = [...advertised.values(), ...inUse].filter(({ source }) => source === TEAM);
  const hasNotes = conversation.sees("<sluice-note snapshot=");
  return [...new Map(choices.map((choice) => [choice.cached, choice])).values()].flatMap((choice): Note[] => {
    const { name, version, cached = "" } = choice;
    const snapshot = snapshotIn(cached);
    if (!snapshot) return [];
    const told = hasNotes ? lastTold(snapshot, conversation) : undefined;
    const isBack =
      told === "revoked"
        ? withdrawals.isUnrevoked(snapshot)
        : told === "trial-ended" && withdrawals.isLive(name, snapshot);
    const { status, news, advice } = newsOf(choice, snapshot, held.has(cached), workspace) ?? {
      status: isBack ? "reinstated" : told,
      news: `Version ${version} of ${name} is ${told === "revoked" ? "no longer revoked" : "in use again"}.`,
      advice: "You may use it again.",
    };
    if (!status || status === told) return [];
    const forModel = `${tagOf(snapshot, status)}${escapeText(`${news} ${advice}`)}</sluice-note>`;
    const forUser = `${markedLine(news)} This conversation holds it, so the model gets word of that.`;
    return [held.has(cached) ? { forModel, forUser } : { forModel }];
  });
}
