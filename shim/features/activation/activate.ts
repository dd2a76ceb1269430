import { dirname } from "node:path";
import type { Conversation } from "../../conversation/conversation.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { takesRequest } from "./placeholders.ts";
import type { Loads, Opened } from "./prepare.ts";
import { openingTagOf, renderFailure, renderRecord, renderSuccession } from "./render.ts";

export interface Activation {
  /** For the model: bodies, and word of any that could not be loaded. */
  blocks: string[];
  loaded: Opened[];
  /** Those that the model still sees. */
  reused: Opened[];
}

const asBrokerWrote = (body: string): string =>
  body.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Whether this very text came through the host's `/skill:`, or through pi-context-broker in an older conversation. */
function cameAnotherWay({ record, body }: Opened, conversation: Conversation): boolean {
  const folder = dirname(record.location);
  return conversation.visible().some((seen) => {
    const isNative =
      seen.includes(`\nReferences are relative to ${folder}.\n`) || seen.includes(`\n[Skill directory: ${folder}]\n`);
    if (!isNative && !seen.includes("<context-broker-record ")) return false;
    const text = seen.replaceAll("\r\n", "\n");
    if (isNative) return text.includes(`\n${body}\n</skill>`) || text.includes(`\n${body}\n\n---\n`);
    const [, ...bodies] = text.split("<body>");
    return bodies.some((rest) =>
      rest
        .split("</body>")[0]!
        .trimEnd()
        .endsWith(`\n${asBrokerWrote(body)}`),
    );
  });
}

/** The names that are being loaded, or were earlier and are still in view. They need no offer. */
export function loadedNames(opened: Opened[], { workspace, history, sees }: Conversation): Set<string> {
  const isInView = (name: string) => {
    const record = workspace.catalog.get(name);
    return record !== undefined && sees(openingTagOf(record, pathModeOf(workspace)));
  };
  return new Set([...opened.map(({ record }) => record.name), ...history.loaded.keys().filter(isInView)]);
}

/** Turns what a prompt has prepared into text, leaving out what the model still sees. */
export async function activate({ opened, failures }: Loads, conversation: Conversation): Promise<Activation> {
  const { workspace } = conversation;
  const activation: Activation = { blocks: [], loaded: [], reused: [] };

  const isCompared = (name: string) =>
    new Set(opened.flatMap(({ record }) => (record.name === name ? record.location : []))).size > 1;

  for (const one of opened) {
    const { record } = one;
    const block = await renderRecord(one, workspace.catalog, pathModeOf(workspace));
    if (activation.blocks.includes(block)) continue;
    const last = conversation.history.loaded.get(record.name);
    const isSuccessor = last?.source === record.source.id && record.kind !== "prompt" && !isCompared(record.name);
    const isReplaced = isSuccessor && last.version !== record.version;
    // A Prompt is the requirements of one task, as is a skill with its arguments, so each task gets it again.
    const isForTask = record.kind === "prompt" || takesRequest(one, pathModeOf(workspace));
    if (!isForTask && !isReplaced && (conversation.sees(block) || cameAnotherWay(one, conversation))) {
      activation.reused.push(one);
      continue;
    }
    if (isSuccessor && conversation.sees(`<sluice-loaded name="${record.name}" source="${record.source.id}"`)) {
      activation.blocks.push(renderSuccession(record));
    }
    activation.blocks.push(block);
    activation.loaded.push(one);
  }
  activation.blocks.push(...failures.map(renderFailure));
  return activation;
}
