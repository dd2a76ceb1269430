import { basename, dirname, isAbsolute, join } from "node:path";
import type { Workspace } from "../../../catalog/workspace.ts";
import type { Scope, ValidLayer } from "../../../settings/load.ts";
import { ALLOW_LISTS, DEFAULTS, type SettingKey } from "../../../settings/schema.ts";
import { storeFor } from "../../../settings/stores.ts";
import { shortPath } from "./text.ts";

export interface CitedValue {
  value: unknown;
  /** A word or two, for a row. */
  from: string;
  /** The file or the variable. */
  place?: string;
}

/** A setting's values in one scope's file, and in the layers below and above it. */
export interface Layered {
  own?: CitedValue;
  /** What applies without the file's value. */
  inherited: CitedValue;
  /** What outranks the file. */
  override?: CitedValue;
}

export const isAllowList = (key: SettingKey): boolean => ALLOW_LISTS.some((one) => one === key);

export function layeredOf({ settings, invocation }: Workspace, key: SettingKey, scope: Scope): Layered {
  const { pathOf } = storeFor(key.split(".")[0] ?? "");
  function strongest(layers: ValidLayer[]): CitedValue | undefined {
    const otherScope = isAllowList(key) && (scope === "global" ? "project" : "global");
    const layer = layers.findLast((one) => key in one.values && one.scope !== otherScope);
    if (!layer) return undefined;
    const { origin, values, spellings } = layer;
    if (!isAbsolute(origin)) return { value: values[key], from: layer.scope, place: spellings?.[key] ?? origin };
    const isOurs =
      (layer.scope === "global" || layer.scope === "project") && origin === pathOf(invocation, layer.scope);
    const from = isOurs ? layer.scope : join(basename(dirname(origin)), basename(origin));
    return { value: values[key], from, place: shortPath(origin, invocation.cwd) };
  }

  const { layers } = settings;
  const path = pathOf(invocation, scope);
  // An untrusted project's file is no layer, but has its rank all the same.
  const end =
    layers.findIndex(({ origin }) => origin === path) + 1 ||
    layers.findLastIndex((layer) => layer.scope === "global") + 1;
  const upToFile = layers.slice(0, end);
  const byDefault = { value: DEFAULTS[key], from: "default" };
  return {
    own: strongest(upToFile.filter(({ origin }) => origin === path)),
    inherited: strongest(upToFile.filter(({ origin }) => origin !== path)) ?? byDefault,
    override: strongest(layers.slice(end)),
  };
}
