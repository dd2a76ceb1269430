import { describeIntents, detectIntent } from "../../features/gather/intent.ts";
import { describeSources, outsideSources } from "../../features/gather/sources.ts";
import { CLI_ARGV, shellLine } from "../../lib/package.ts";
import type { Invocation } from "../../settings/places.ts";
import type { Settings } from "../../settings/schema.ts";
import type { HookEvent } from "./event.ts";

/** A hook has no time to run a source, so it only ever suggests. */
export async function gatherContext(
  { hook_event_name, session_id, prompt }: HookEvent,
  settings: Settings,
  { env }: Invocation,
): Promise<string> {
  const installed = outsideSources(settings, env).filter(({ isInstalled }) => isInstalled);
  if (installed.length === 0) return "";
  const commandFor = (ids: string[]) =>
    `${shellLine([...CLI_ARGV, "gather", `--session=${session_id}`, ...ids.map((id) => `--source=${id}`)])} -- 'QUERY'`;

  if (hook_event_name === "SessionStart")
    return `These context sources are available: ${describeSources(installed)}. To ask them, run: ${commandFor([])}`;
  const asks = hook_event_name === "UserPromptSubmit" && settings["gather.suggest"];
  const intents = asks ? await detectIntent(prompt, installed, settings["gather.threshold"]) : [];
  if (intents.length === 0) return "";
  return `This may need context from ${describeIntents(intents)}. If it does, run: ${commandFor(intents.map(({ source }) => source))}`;
}
