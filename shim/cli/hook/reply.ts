import { messageOf } from "../../../shared/errors.ts";
import { notesOnStanding } from "../../activation/standing.ts";
import { countReads } from "../../activation/usage.ts";
import { isOld } from "../../catalog/source.ts";
import { describeFailure } from "../../catalog/status.ts";
import { workspaceOpener } from "../../catalog/workspace.ts";
import { homeOf, type Surroundings } from "../../settings/places.ts";
import { finishesWithin } from "../../waiting.ts";
import { Conversation } from "./conversation.ts";
import { type HookAgent, type HookEvent, REPLY_BYTES } from "./event.ts";
import { gatherContext } from "./gather.ts";
import { isRefreshDue, noteRefresh, startRefresh } from "./refresh.ts";

/** Those about skills in use go first, and the rest come with the next event. */
const NOTES_AT_ONCE = 2;
/** A hook cannot refuse the read of a revoked skill, so unlike a session it waits a little for an overdue check. */
const REVALIDATE_WAIT_MS = 500;

/** What one event adds to the model's context, and what the user is told. */
export async function replyTo(event: HookEvent, agent: HookAgent, surroundings: Surroundings, signal: AbortSignal) {
  const { hook_event_name: name, source } = event;
  const home = homeOf(surroundings);
  const workspace = await workspaceOpener(signal)(surroundings);
  const { catalog, settings } = workspace;
  const conversation = new Conversation(home, event.session_id);
  const isPrompt = name === "UserPromptSubmit";
  const hasSkills = catalog.configured.length > 0;

  if (name === "SessionStart") conversation.sweep();
  if (name === "SessionStart" && (source === "compact" || source === "clear"))
    conversation.forget(source === "clear" ? "all" : "texts");
  if (isPrompt && hasSkills) await catalog.prepare();
  else catalog.team?.isCached();
  if (isPrompt && catalog.team) await finishesWithin(catalog.team.revalidate(), REVALIDATE_WAIT_MS);

  const read = countReads(catalog, JSON.stringify(event.tool_input) ?? "", () => conversation.turn.history);
  if (read.length > 0) conversation.add([], { read });

  const notes = notesOnStanding(conversation.turn, catalog.team)
    .sort((a, b) => Number(!a.forUser) - Number(!b.forUser))
    .slice(0, NOTES_AT_ONCE);
  if (notes.some(({ forUser }) => forUser)) conversation.dropSpills();
  const suggestion = await gatherContext(event, settings.values, surroundings);
  const skills =
    isPrompt && hasSkills
      ? await (await import("./skills.ts")).skillsFor(event.prompt, agent, workspace, conversation)
      : undefined;
  const others = [...notes.map(({ forModel }) => forModel), suggestion].filter(Boolean);
  conversation.add(notes.map(({ forModel }) => forModel));
  const fitted = skills?.fit(REPLY_BYTES - Buffer.byteLength(`${others.join("\n\n")}\n\n`)) ?? [];

  const news = conversation.news([
    ...workspace.problems,
    ...(isPrompt ? catalog.configured.flatMap((one) => describeFailure(one.status()) ?? []) : []),
    ...notes.flatMap(({ forUser }) => forUser ?? []),
    ...(skills?.warnings ?? []),
  ]);
  const warnings = [...news, ...(skills?.failures ?? [])];
  try {
    conversation.save();
    if (isRefreshDue(home)) {
      noteRefresh(home);
      if (catalog.configured.some((one) => isOld(one.status().checkedAt))) startRefresh(surroundings.cwd);
    }
  } catch (error) {
    warnings.push(`This session's state was not saved, so skills may be repeated. ${messageOf(error)}`);
  }
  return {
    forModel: [...others, ...fitted].join("\n\n"),
    forUser: warnings.map((warning) => `Sluice: ${warning}`).join("\n"),
  };
}
