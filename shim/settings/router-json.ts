// pi-codebase-router's `router.json` and variables. The `codebase` settings are saved to that file too.

import { join } from "node:path";
import { type Layer, readLayer, readVariables } from "./layer.ts";
import type { Scope } from "./load.ts";
import { expandPath, type Invocation } from "./places.ts";
import type { Guard } from "./project.ts";
import { KEYS } from "./schema.ts";

const VARIABLES = {
  mode: "PI_CODEBASE_ROUTER_MODE",
  worktreeMode: "PI_CODEBASE_WORKTREE_MODE",
  autoIndex: "PI_CODEBASE_AUTO_INDEX",
  autoIndexAfterWrite: "PI_CODEBASE_AUTO_INDEX_AFTER_WRITE",
  autoIndexViaTurn: "PI_CODEBASE_AUTO_INDEX_VIA_TURN",
  indexBin: "PI_CODEBASE_INDEX_BIN",
  indexTimeoutMs: "PI_CODEBASE_INDEX_TIMEOUT_MS",
};
const NAMES = Object.keys(VARIABLES);

/** The values of an object that has the file's names for them. */
const byKey = <T>(named: Record<string, T>) =>
  Object.fromEntries(NAMES.filter((name) => name in named).map((name) => [`codebase.${name}`, named[name]!]));

export function routerPathOf({ env, cwd }: Invocation, scope: Scope): string {
  const folder = scope === "project" ? ".codebase-index" : join(env.XDG_CONFIG_HOME || "~/.config", "codebase-index");
  return expandPath(join(folder, "router.json"), cwd);
}

/** Keys that are not ours are other programs', and are passed over. */
export async function readRouterJson(invocation: Invocation, scope: Scope, guard?: Guard): Promise<Layer> {
  const file = await readLayer(routerPathOf(invocation, scope), invocation.cwd, guard);
  return {
    ...file,
    values: byKey(file.values),
    spellings: byKey(Object.fromEntries(NAMES.map((name) => [name, name]))),
    canSet: KEYS.filter((key) => key.startsWith("codebase.")),
    strangers: Object.fromEntries(Object.entries(file.values).filter(([name]) => !(name in VARIABLES))),
    isShared: true,
  };
}

export const readRouterVariables = (invocation: Invocation): Layer => readVariables(invocation, byKey(VARIABLES));
