import * as z from "zod";
import { markedProse } from "../../../shared/marks.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { renderAdvertisement } from "./advertisement.ts";

const Input = z.object({
  query: z.string().describe("Keywords for the task or technology"),
  limit: z.int().min(1).max(20).default(8),
});

/** The tool that lets the agent recover when automatic selection has missed. */
export const SKILL_SEARCH = {
  name: "skill_search",
  label: "Skill search",
  description: "Search all skills by keyword. Gives each match's name, description and the file to read.",
  input: Input,
};

export async function searchSkills({ query, limit }: z.infer<typeof Input>, workspace: Workspace): Promise<string> {
  await workspace.catalog.check("offer");
  const matches = workspace.catalog.search(query, limit, workspace.catalog.isOffered);
  if (matches.length === 0) return "No skill matches. Try other words, or go on without one.";
  // Agents draw a tool's result in the terminal.
  const listed = matches.map(({ item }) => ({ item: { ...item, description: markedProse(item.description) } }));
  return renderAdvertisement(listed, pathModeOf(workspace));
}
