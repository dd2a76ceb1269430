import type { Workspace } from "../../../catalog/workspace.ts";
import { section } from "../../../pipeline/diagnostics/status.ts";
import type { Scope } from "../../../settings/load.ts";
import { storeFor } from "../../../settings/stores.ts";
import type { Field, Tab } from "./fields.ts";
import { isAllowList, layeredOf } from "./layered.ts";
import { toText } from "./text.ts";

/** The settings as text, for when there is nobody to ask. */
export function renderReport(workspace: Workspace, tabs: Tab[]): string {
  const { invocation, problems } = workspace;

  function describe({ key }: Field): string {
    const scopes: Scope[] = isAllowList(key) ? ["global", "project"] : ["project"];
    const values = scopes.map((scope) => {
      const { override, own, inherited } = layeredOf(workspace, key, scope);
      const { value, from, place } = override ?? own ?? inherited;
      return `${value === undefined ? "unset" : toText(value)} (${from === "global" || from === "project" ? from : (place ?? from)})`;
    });
    return `${key}: ${[...new Set(values)].join(" and ")}`;
  }

  return [
    ...tabs.map(({ title, fields }) => section(title, fields.map(describe))),
    section(
      "Files",
      [...new Set(tabs.map(({ prefix }) => storeFor(prefix).pathOf))].flatMap((pathOf) => [
        `global: ${pathOf(invocation, "global")}`,
        `project: ${pathOf(invocation, "project")}${invocation.trustsProject ? "" : " (not trusted, so not used)"}`,
      ]),
    ),
    ...(problems.length > 0 ? [section("Problems", problems)] : []),
    "To change a setting, edit either file, or run /sluice settings in an interactive session.",
  ].join("\n");
}
