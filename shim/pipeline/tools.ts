// The steps around a tool call.
import { homedir } from "node:os";
import { messageOf } from "../../shared/errors.ts";
import { snapshotsIn } from "../catalog/snapshot-cache.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { historyOf } from "../conversation/marker.ts";
import { escapeText } from "../conversation/markup.ts";
import { locationNote, pathModeOf } from "../conversation/paths.ts";
import { isSkillFile, noteOnRead } from "../features/activation/direct-reads.ts";
import { placeholderNotes } from "../features/activation/placeholders.ts";
import { addressOf, SkillRead } from "../features/activation/read.ts";
import { readsIn } from "../features/activation/usage.ts";
import { withdrawalNotes } from "../features/activation/withdrawals.ts";
import { refusalOf } from "../features/sidecar/marker-guard.ts";
import { lazily } from "../lib/lazily.ts";
import { compose } from "./compose.ts";
import type { Step } from "./types.ts";

const loadAddresses = lazily(() => import("../features/activation/skill-address.ts"));
const loadSteering = lazily(() => import("../features/codebase/steering.ts"));

const FALSE_END_HINT = `That output was cut short, so its last lines are not the command's last. If you need \
those and the command is safe to repeat, send its output to a file, and read the end of that.`;

/** A call's arguments, as one text to look for paths in. */
const mentionsIn = (...values: unknown[]): string =>
  values
    .flat()
    .join(" ")
    .replaceAll("~/", () => `${homedir()}/`);

/** The files that `sluice read` has printed in a command. It knows of no conversation, and fails for one that is gone. */
async function filesPrintedBy(command: string, { workspace }: Conversation): Promise<string[]> {
  const addresses = [...command.matchAll(/\bread\s+["']?(skill:\/\/[^\s"';&|)]+)/g)];
  if (addresses.length === 0) return [];
  const [{ fileAt }] = await Promise.all([loadAddresses(), workspace.catalog.prepare()]);
  const files = addresses.map(([, address = ""]) => fileAt(address, workspace, historyOf([])).catch(() => undefined));
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

/** The call has run already, so all that is left is to tell the model if it has read what it must not follow. */
const planPastCall: Step<"tool-call"> = async ({ input, hasFalseEnd }, conversation, agent) => {
  const { workspace, notices, memory } = conversation;
  if (hasFalseEnd) memory.hints.add(FALSE_END_HINT);
  const call = mentionsIn(...Object.values(input));
  const text = mentionsIn(call, await filesPrintedBy(call, conversation));
  workspace.team?.keepCurrent();
  const read = readsIn(text, conversation);
  const onRead = await noteOnRead(text, workspace);
  if (snapshotsIn(text).length > 0) notices.review(workspace);
  const notes = withdrawalNotes(conversation);
  const hints = (await placeholderNotes(call, conversation)).map((note) => `<sluice-hint>${note}</sluice-hint>`);
  return { read, ...compose({ notes: notes.length === 0 && onRead ? [onRead] : notes, hints }, conversation, agent) };
};

/** A snapshot may still be on its way, so a call that touches one waits for it. */
const planRead: Step<"tool-call"> = async ({ tool, input }, conversation, agent) => {
  const { workspace, notices } = conversation;
  const isAddress = tool === "read" && /^skill:/i.test(String(input.path));
  const path = isAddress
    ? await (await loadAddresses()).fileAt(String(input.path), workspace, conversation.history)
    : undefined;
  const text = mentionsIn(path ?? input.path, input.command);
  await workspace.catalog.ensureMentioned(text);
  if (snapshotsIn(text).length > 0) notices.review(workspace);
  const read = readsIn(text, conversation);
  const isUnlocated = read.some(({ name }) => !conversation.history.advertised.has(name));
  const note = path && isUnlocated && locationNote(String(input.path), path, pathModeOf(workspace));
  if (note) conversation.memory.hints.add(escapeText(note));
  for (const one of await placeholderNotes(text, conversation)) conversation.memory.hints.add(one);
  const isAllowed = agent.asksBeforeReads && tool === "read" && (await isSkillFile(String(input.path), conversation));
  return { read, isAllowed, input: path ? { path } : undefined };
};

/** That tool says by itself where the file is, or why there is none, so all that is left is to note the read. */
const planSkillRead: Step<"tool-call"> = async ({ input }, conversation) => {
  const [{ fileAt }, request] = [await loadAddresses(), SkillRead.safeParse(input).data];
  const file =
    request && (await fileAt(addressOf(request), conversation.workspace, conversation.history).catch(() => undefined));
  return { read: file ? readsIn(file, conversation) : [] };
};

export const planToolCall: Step<"tool-call"> = async (event, conversation, agent) => {
  if (event.tool === "skill_read") return planSkillRead(event, conversation, agent);
  if (!agent.waitsForFiles) return planPastCall(event, conversation, agent);
  const { tool, input, changes = [] } = event;
  const { workspace, notices, memory } = conversation;
  const refusal = refusalOf(changes);
  if (refusal) return { refusal };

  const steered = agent.hasIndex && (await loadSteering()).adviceOn(tool, input, workspace, agent.tools);
  if (steered && workspace.settings.values["codebase.mode"] === "enforce") return { refusal: steered.refusal };
  if (steered) {
    memory.hints.add(steered.advice);
    notices.once(`index first: ${steered.advice}`);
  }
  return planRead(event, conversation, agent).catch((error: unknown) => ({ refusal: messageOf(error) }));
};

export const planToolResult: Step<"tool-result"> = async ({ result }, conversation, agent) => {
  if (!agent.replacesResults) return {};
  return { output: await conversation.memory.sidecar.replace(result, agent.hasSidecar ? conversation : undefined) };
};
