import { dirname } from "node:path";
import { isNativeLoadOf } from "../../agents/pi/host/native-skills.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Turn } from "../../conversation/conversation.ts";
import type { Opened, Prepared } from "./prepare.ts";
import { openingTagOf, renderFailure, renderRecord, renderSuccession } from "./render.ts";

export interface Activation {
  /** For the model: bodies, and word of any that could not be loaded. */
  blocks: string[];
  loaded: Opened[];
  /** Those that the model still sees. */
  reused: Opened[];
  /** The names that were loaded now, or earlier and are still in view. They need no advertising. */
  covered: Set<string>;
}

const asBrokerWrote = (body: string): string =>
  body.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Whether this very text came through the host's `/skill:`, or through pi-context-broker in an older conversation. */
function cameAnotherWay({ record, body }: Opened, turn: Turn): boolean {
  return turn.visible().some((seen) => {
    const isNative = isNativeLoadOf(seen, dirname(record.location));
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

/** Turns what a prompt has prepared into text, leaving out what the model still sees. */
export async function activate(
  { opened, failures }: Pick<Prepared, "opened" | "failures">,
  catalog: Catalog,
  turn: Turn,
): Promise<Activation> {
  const isInView = (name: string) => {
    const record = catalog.get(name);
    return record !== undefined && turn.sees(openingTagOf(record, turn.pathMode));
  };
  const covered = new Set([...opened.map(({ record }) => record.name), ...turn.history.loaded.keys().filter(isInView)]);
  const activation: Activation = { blocks: [], loaded: [], reused: [], covered };

  const isCompared = (name: string) =>
    new Set(opened.flatMap(({ record }) => (record.name === name ? record.location : []))).size > 1;

  for (const one of opened) {
    const { record } = one;
    const block = await renderRecord(one, catalog, turn.pathMode);
    if (activation.blocks.includes(block)) continue;
    const last = turn.history.loaded.get(record.name);
    const isSuccessor = last?.source === record.source.id && record.kind !== "prompt" && !isCompared(record.name);
    const isReplaced = isSuccessor && last.version !== record.version;
    // A Prompt is the requirements of one task, so each task gets it again.
    if (record.kind !== "prompt" && !isReplaced && (turn.sees(block) || cameAnotherWay(one, turn))) {
      activation.reused.push(one);
      continue;
    }
    if (isSuccessor && turn.sees(`<sluice-loaded name="${record.name}" source="${record.source.id}"`)) {
      activation.blocks.push(renderSuccession(record));
    }
    activation.blocks.push(block);
    activation.loaded.push(one);
  }
  activation.blocks.push(...failures.map(renderFailure));
  return activation;
}
