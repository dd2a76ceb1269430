// `/cbrouter`. It never calls the model.

import { section } from "../../../pipeline/diagnostics/status.ts";
import type { Scope } from "../../../settings/load.ts";
import { routerPathOf } from "../../../settings/router-json.ts";
import { KEYS, type Settings } from "../../../settings/schema.ts";
import { storeFor } from "../../../settings/stores.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { openSettings, startOf } from "../settings-screen/start.ts";

type Mode = Settings["codebase.mode"];

const USAGE =
  "Usage: /cbrouter [local|global] off|on|toggle|warn|enforce|status|reset, or /cbrouter settings [global|local]";

const modeFor = (verb: string, current: unknown): Mode | undefined =>
  new Map<string, Mode>([
    ["off", "off"],
    ["on", "enforce"],
    ["warn", "warn"],
    ["enforce", "enforce"],
    ["toggle", current === "off" ? "enforce" : "off"],
  ]).get(verb);

async function change(
  verb: string,
  scope: Scope | undefined,
  session: Session,
  { workspaceOf, overrides }: Runtime,
): Promise<void> {
  const { settings, invocation } = await workspaceOf(session);
  const effective = settings.values["codebase.mode"];
  if (!scope) return overrides.replace(session, verb === "reset" ? {} : { "codebase.mode": modeFor(verb, effective) });
  const store = storeFor("codebase");
  const inFile = (await store.read(invocation, scope))["codebase.mode"];
  await store.save(invocation, scope, { "codebase.mode": modeFor(verb, inFile ?? effective) });
}

export async function runCommand(args: string, session: Session, runtime: Runtime): Promise<string | undefined> {
  const watch = await runtime.indexWatch();
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  const { scope, tab: verb = scope ? "status" : "settings" } = startOf(words);
  if (words.length > 2) return USAGE;
  if (verb === "settings" || verb === "config") {
    const text = await openSettings(runtime, session, { tab: "codebase", scope });
    await watch.sync(session);
    return text && `${text}\n${USAGE}`;
  }
  if (verb === "reset" || modeFor(verb, undefined)) await change(verb, scope, session, runtime);
  else if (verb !== "status") return USAGE;

  const workspace = await watch.sync(session);
  const { values, origins } = workspace.settings;
  const mayStillRun = values["codebase.mode"] === "off" && watch.hasQueuedTurn;
  return section(watch.describe(workspace), [
    ...KEYS.filter((key) => key.startsWith("codebase.")).map(
      (key) => `${key.split(".")[1]}: ${values[key] ?? "auto"} (${origins[key] ?? "default"})`,
    ),
    `Global file: ${routerPathOf(workspace.invocation, "global")}`,
    `Local file: ${routerPathOf(workspace.invocation, "project")}${workspace.invocation.trustsProject ? "" : " (ignored: the project is not trusted)"}`,
    ...workspace.settings.problems,
    ...(mayStillRun ? ["A follow-up that asks for indexing is already queued, and may still run."] : []),
  ]);
}
