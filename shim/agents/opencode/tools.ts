// Our tools as a plugin's, which are told their session, as an MCP server's are not.
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import type { Workspace } from "../../catalog/workspace.ts";
import { isInside } from "../../lib/files.ts";
import { type ModelTool, SCOPED_TOOLS } from "../../pipeline/model-tools.ts";
import { expandPath } from "../../settings/places.ts";
import { questionOf } from "./permissions.ts";
import type { Runtime } from "./runtime.ts";

interface Question {
  permission: string;
  patterns: string[];
  /** What the answer "always" allows. */
  always: string[];
  metadata: object;
}

interface ToolContext {
  sessionID: string;
  abort: AbortSignal;
  /** Throws if the user or a rule refuses. */
  ask(question: Question): Promise<void>;
}

/** OpenCode takes a plugin's tools once, so a feature that is turned on later gets its tools at the next start. */
export const toolsFor = ({ settings, catalog }: Workspace): ModelTool[] =>
  SCOPED_TOOLS.filter(({ name }) =>
    name.startsWith("context_") ? settings.values["sidecar.enabled"] : catalog.configured.length > 0,
  );

/** What OpenCode's own `write` would ask, so that a rule against writing, as in its plan mode, holds for an export. */
function questionsOnWriting(file: string, { project, worktree }: Runtime): Question[] {
  const [folder, metadata] = [[join(dirname(file), "*")], { filepath: file, parentDir: dirname(file) }];
  const toEdit = { permission: "edit", patterns: [relative(worktree, file)], always: ["*"], metadata };
  if (project.some((one) => isInside(one, file))) return [toEdit];
  return [{ permission: "external_directory", patterns: folder, always: folder, metadata }, toEdit];
}

function questionsOf(tool: ModelTool, input: Record<string, unknown>, runtime: Runtime): Question[] {
  if (tool.isReadOnly) return [];
  return [
    { permission: questionOf(tool), patterns: [JSON.stringify(input)], always: ["*"], metadata: input },
    ...(input.file_path ? questionsOnWriting(expandPath(String(input.file_path), runtime.cwd), runtime) : []),
  ];
}

export const definitionOf = (tool: ModelTool, runtime: Runtime) => ({
  description: tool.description,
  args: tool.input.shape,
  async execute(args: unknown, context: ToolContext): Promise<string> {
    // OpenCode checks the arguments, and fills in no defaults.
    const input = z.parse(tool.input, args);
    for (const question of questionsOf(tool, input, runtime)) await context.ask(question);
    const conversation = await runtime.conversationOf(await runtime.runOf(context.sessionID));
    return tool.run(input as never, conversation, context.abort);
  },
});
