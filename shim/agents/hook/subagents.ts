// A subagent can be limited to a few tools, and a receipt is of no use to one that cannot search.
import { join } from "node:path";
import { foldName, nameMatcher } from "../../../shared/records/names.ts";
import { foldersUp } from "../../lib/git.ts";
import { pathsIn } from "../../lib/leftovers.ts";
import type { Invocation } from "../../settings/places.ts";
import { configFolderOf } from "../folders.ts";
import { projectOf } from "../skill-folders.ts";
import { fieldsOf } from "./definitions.ts";
import { MCP_SERVER } from "./registration.ts";

/** The clients' own subagents that have every MCP tool. */
const UNLIMITED = { claude: ["general-purpose", "Explore", "Plan"], gemini: ["generalist"] };

/** A list may name one of our tools, its server, or a pattern. Folding evens out the clients' underscores. */
const lists = (list: string, tool: string): boolean =>
  (list.match(/[\w*-]+/g) ?? [])
    .map(nameMatcher)
    .some((matches) => matches(`mcp-${MCP_SERVER}`) || matches(foldName(`mcp_${MCP_SERVER}_${tool}`)));

/** Those of our `tools` that a type of subagent has. One whose definition is not found, such as a plugin's, may have none. */
export function toolsOfSubagent(
  agent: keyof typeof UNLIMITED,
  type: string,
  tools: string[],
  invocation: Invocation,
): string[] {
  const inProject = foldersUp(invocation.cwd, projectOf(invocation.cwd)).map((folder) => join(folder, `.${agent}`));
  const fields = [...new Set([...inProject, configFolderOf(agent, invocation)])]
    .flatMap((root) => pathsIn(join(root, "agents")).filter((file) => file.endsWith(".md")))
    .map(fieldsOf)
    .find((one) => foldName(one.get("name") ?? "") === foldName(type));
  if (!fields) return UNLIMITED[agent].includes(type) ? tools : [];
  return tools.filter(
    (tool) => lists(fields.get("tools") ?? "*", tool) && !lists(fields.get("disallowedTools") ?? "", tool),
  );
}
