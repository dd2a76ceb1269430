import { messageOf } from "../../../shared/errors.ts";
import { marked } from "../../../shared/marks.ts";
import { snapshotRootOf, snapshotsIn } from "../../catalog/snapshot-cache.ts";
import { surplusIn } from "../../catalog/snapshot-sweep.ts";
import { isOld } from "../../catalog/source.ts";
import { describeFailure } from "../../catalog/status.ts";
import { type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import { objectionToRead, restoreHeld } from "../../features/activation/held.ts";
import { countReads } from "../../features/activation/usage.ts";
import { withdrawalNotes } from "../../features/activation/withdrawals.ts";
import { WAITS_FOR_CONSENT } from "../../settings/consent.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { type HookAgent, type HookEvent, REPLY_BYTES } from "./event.ts";
import { gatherContext } from "./gather.ts";
import { isRefreshDue, noteRefresh, startRefresh } from "./refresh.ts";
import { Conversation } from "./session.ts";

/** Those about skills in use go first, and the rest come with the next event. */
const NOTES_AT_ONCE = 2;

/** A source may have hundreds. The first stands for the rest, but not for one that waits for the user's word. */
const chiefOf = (problems: string[]): string[] => [
  ...problems.slice(0, 1),
  ...problems.filter((problem) => problem.includes(WAITS_FOR_CONSENT)).slice(0, 1),
];

/** Leaves to `sluice refresh` a check that is due or that this process will not see the end of, and eviction. */
function refreshIfDue({ catalog, invocation }: Workspace, home: string): void {
  const isCutShort = catalog.team?.isChecking;
  if (!isCutShort && !isRefreshDue(home)) return;
  noteRefresh(home);
  const isStale = catalog.configured.some((one) => isOld(one.status().checkedAt));
  if (isCutShort || isStale || surplusIn(snapshotRootOf(home)).length > 0) startRefresh(invocation.cwd);
}

/** What one event adds to the model's context, and what the user is told. */
export async function replyTo(event: HookEvent, agent: HookAgent, invocation: Invocation, signal: AbortSignal) {
  const { hook_event_name: name, source } = event;
  const home = homeOf(invocation);
  const workspace = await workspaceOpener(signal)(invocation);
  const { catalog, settings } = workspace;
  const conversation = new Conversation(home, event.session_id);
  const isPrompt = name === "UserPromptSubmit";
  const hasSkills = catalog.configured.length > 0;

  if (name === "SessionStart") conversation.sweep();
  if (name === "SessionStart" && (source === "compact" || source === "clear"))
    conversation.forget(source === "clear" ? "all" : "texts");
  if (isPrompt && hasSkills) await catalog.prepare();
  else catalog.team?.isCached();

  const call = JSON.stringify(event.tool_input) ?? "";
  const read = countReads(catalog, call, () => conversation.turn.history);
  if (read.length > 0) conversation.add([], { read });
  const objection = await objectionToRead(call, catalog);
  const skills =
    isPrompt && hasSkills
      ? await (await import("./skills.ts")).skillsFor(event.prompt, agent, workspace, conversation)
      : undefined;
  if (isPrompt) await restoreHeld(conversation, catalog, home);

  // After the waits above, which may have brought word of a revocation.
  const withdrawals = withdrawalNotes(conversation.turn, catalog.team)
    .sort((a, b) => Number(!a.forUser) - Number(!b.forUser))
    .slice(0, NOTES_AT_ONCE);
  const notes = withdrawals.length === 0 && objection ? [objection] : withdrawals;
  if (notes.some(({ forUser }) => forUser)) conversation.dropSpills();
  const suggestion = await gatherContext(event, settings.values, invocation);
  const others = [...notes.map(({ forModel }) => forModel), suggestion].filter(Boolean);
  conversation.add(notes.map(({ forModel }) => forModel));
  const fitted = skills?.fit(REPLY_BYTES - Buffer.byteLength(`${others.join("\n\n")}\n\n`)) ?? [];

  const failing = (isPrompt || snapshotsIn(call).length > 0 ? catalog.configured : []).flatMap((one) => {
    const status = one.status();
    return (conversation.isNewFailure(one.id, status.failure?.code) && describeFailure(status)) || [];
  });
  const news = conversation.news([
    ...workspace.problems,
    ...catalog.configured.flatMap((one) => chiefOf(one.status().problems)),
    ...notes.flatMap(({ forUser }) => forUser ?? []),
    ...(skills?.warnings ?? []),
  ]);
  const warnings = [...failing, ...news, ...(skills?.failures ?? [])];
  try {
    conversation.save();
    refreshIfDue(workspace, home);
  } catch (error) {
    warnings.push(`This session's state was not saved, so skills may be repeated. ${messageOf(error)}`);
  }
  return {
    forModel: [...others, ...fitted].join("\n\n"),
    forUser: warnings.map((warning) => `Sluice: ${marked(warning)}`).join("\n"),
  };
}
