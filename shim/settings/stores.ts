import { existsSync } from "node:fs";
import { SluiceError } from "../../shared/errors.ts";
import { parseJson, readText, writeUserFile } from "../lib/files.ts";
import { mappingOf } from "./layer.ts";
import { type Scope, settingsPathOf } from "./load.ts";
import type { Invocation } from "./places.ts";
import { readRouterJson, routerPathOf } from "./router-json.ts";
import { assertWritable, NEW_MODE, readWritten, saveSettings, type Written } from "./save.ts";

/** The pair of files that some settings are saved to. */
export interface Store {
  pathOf(invocation: Invocation, scope: Scope): string;
  /** Throws what a save would, if the file cannot be changed. */
  read(invocation: Invocation, scope: Scope): Promise<Written>;
  /** `undefined` removes a key. */
  save(invocation: Invocation, scope: Scope, changes: Written): Promise<void>;
}

function openRouterJson(invocation: Invocation, scope: Scope): Record<string, unknown> {
  const path = routerPathOf(invocation, scope);
  assertWritable(invocation, scope, path);
  const data = mappingOf(existsSync(path) ? parseJson(readText(path).trim() || "{}") : {});
  if (data) return data;
  throw new SluiceError("conflict", `${path} is not a JSON object, so it is left as it is. Correct the file.`);
}

const routerStore: Store = {
  pathOf: routerPathOf,
  async read(invocation, scope) {
    openRouterJson(invocation, scope);
    return (await readRouterJson(invocation, scope)).values;
  },
  async save(invocation, scope, changes) {
    const renamed = Object.entries(changes).map(([key, value]) => [key.replace("codebase.", ""), value]);
    const values = { ...openRouterJson(invocation, scope), ...Object.fromEntries(renamed) };
    writeUserFile(routerPathOf(invocation, scope), `${JSON.stringify(values, null, 2)}\n`, NEW_MODE[scope]);
  },
};

/** By the prefix of the keys. */
export const storeFor = (prefix: string): Store =>
  prefix === "codebase" ? routerStore : { pathOf: settingsPathOf, read: readWritten, save: saveSettings };
