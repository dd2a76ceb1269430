// What we add to OpenCode's permission rules, and what the rules then allow.

import { join } from "node:path";
import * as z from "zod";
import type { ModelTool } from "../../pipeline/model-tools.ts";

export const Rule = z.object({ permission: z.string(), pattern: z.string(), action: z.string() });
export type Rule = z.infer<typeof Rule>;

/** OpenCode's wildcards. */
function matches(pattern: string, text: string): boolean {
  const escaped = pattern.replaceAll("\\", "/").replace(/[.+^${}()|[\]]/g, "\\$&");
  const source = escaped.replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${source}$`, "s").test(text.replaceAll("\\", "/"));
}

/** The last rule that matches decides. */
export const actionOn = (rules: Rule[], permission: string, subject: string): string =>
  rules.findLast((rule) => matches(rule.permission, permission) && matches(rule.pattern, subject))?.action ?? "ask";

/** OpenCode leaves out a tool whose last rule denies everything. */
export function hasTool(rules: Rule[], tool: string): boolean {
  const last = rules.findLast(({ permission }) => matches(permission, tool));
  return !(last?.pattern === "*" && last.action === "deny");
}

export const mayOpen = (rules: Rule[], folder: string): boolean =>
  actionOn(rules, "external_directory", join(folder, "*")) === "allow";

/** A rule in the tool's own name would also give the tool to the agents that only read. */
export const questionOf = ({ name }: ModelTool): string => `sluice_${name}`;

/**
 * Ours come first, so that every rule of the user's outranks them. The star gives the folder's rule a key of its own:
 * within the user's `external_directory`, it would outrank a `"*": "deny"` before that.
 */
export function withGrants(users: Record<string, unknown>, cache: string, tools: ModelTool[]): Record<string, unknown> {
  const ours = [
    ["external_directory*", { [join(cache, "*")]: "allow" }] as const,
    ...tools.map((tool) => (tool.isReadOnly ? ([tool.name, "allow"] as const) : ([questionOf(tool), "ask"] as const))),
  ];
  return { ...Object.fromEntries(ours.filter(([key]) => !(key in users))), ...users };
}
