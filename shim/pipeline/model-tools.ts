// The tools that Sluice gives a model. Each adapter registers them in its agent's own way.
import type * as z from "zod";
import { pageOf } from "../../shared/paging.ts";
import { readSkill, SkillRead } from "../features/activation/read.ts";
import { SkillSearch, searchSkills } from "../features/selection/search.ts";
import { type Operation, REQUESTS } from "../features/sidecar/requests.ts";
import type { Task } from "../features/sidecar/thread/protocol.ts";
import type { OpenConversation } from "./types.ts";

export interface ModelTool<Input = never> {
  name: string;
  label: string;
  /** Short, since every request carries it. */
  description: string;
  /** May be a getter, to keep the schema out of start-up. */
  readonly input: z.ZodObject;
  /** Only these may run without the user's word. */
  isReadOnly: boolean;
  run(input: Input, conversation: OpenConversation, signal?: AbortSignal): Promise<string>;
}

/** A tool's input as the JSON Schema that a model is shown. */
export function parametersOf(input: z.ZodObject): object {
  const { $schema: _, ...parameters } = input.toJSONSchema({ io: "input" });
  return parameters;
}

/** Lets the agent recover when automatic selection has missed. */
export const SKILL_SEARCH: ModelTool<z.infer<typeof SkillSearch>> = {
  name: "skill_search",
  label: "Skill search",
  description: "Search all skills by keyword. Gives each match's name, description and the file to read.",
  input: SkillSearch,
  isReadOnly: true,
  run: async (input, { workspace }) => {
    const text = await searchSkills(input, workspace);
    workspace.team?.usage?.countBytes({ skillsAdded: Buffer.byteLength(text) });
    return text;
  },
};

/** For an agent whose own tool cannot read `skill://NAME`. */
export const SKILL_READ: ModelTool<z.infer<typeof SkillRead>> = {
  name: "skill_read",
  label: "Skill read",
  description: "Read a skill by its name or skill:// location, or one of its other files.",
  input: SkillRead,
  isReadOnly: true,
  run: async (input, { workspace, history }) => {
    const { text, note } = await readSkill(input, workspace, history);
    return pageOf([note ?? [], text].flat(), input.page).join("\n\n");
  },
};

const SIDECAR_DESCRIPTIONS: Record<Operation, string> = {
  search: 'Search stored tool output for words, "phrases" or word*.',
  get: "Read a stored chunk, and up to 3 before and after it.",
  export: "Write stored output, or some chunks, to a new file.",
  list: "List stored outputs.",
  stats: "Show stored and saved bytes.",
  purge: "Delete stored outputs by age or source.",
};
const GLOBAL_NOTE = " In all context_ tools, global reaches other conversations.";

/** Where the user is asked about tools, ours are allowed ahead of time, so they must not reach another project's output. */
export const sidecarTools = ({ mayBeGlobal }: { mayBeGlobal: boolean }): ModelTool<object>[] =>
  (Object.keys(SIDECAR_DESCRIPTIONS) as Operation[]).map((name) => ({
    name: `context_${name}`,
    label: `Sidecar ${name}`,
    description: SIDECAR_DESCRIPTIONS[name] + (mayBeGlobal && name === "search" ? GLOBAL_NOTE : ""),
    get input() {
      return mayBeGlobal ? REQUESTS[name] : (REQUESTS[name] as z.ZodObject).omit({ global: true });
    },
    isReadOnly: name !== "export" && name !== "purge",
    run: async (request, conversation, signal) =>
      (await conversation.memory.sidecar.run({ name, request } as Task, conversation, { signal })).text,
  }));

/** For an agent that asks its user before it reads outside the project. */
export const SCOPED_TOOLS: ModelTool[] = [SKILL_SEARCH, SKILL_READ, ...sidecarTools({ mayBeGlobal: false })];
