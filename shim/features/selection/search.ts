import * as z from "zod";
import { markedProse } from "../../../shared/marks.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { renderAdvertisement } from "./advertisement.ts";

export const SkillSearch = z.object({
  query: z.string().describe("Keywords for the task or technology"),
  limit: z.int().min(1).max(20).default(8),
});

export async function searchSkills(
  { query, limit }: z.infer<typeof SkillSearch>,
  workspace: Workspace,
): Promise<string> {
  await workspace.catalog.check("offer");
  const matches = workspace.catalog.search(query, limit, workspace.catalog.isOffered);
  if (matches.length === 0) return "No skill matches. Try other words, or go on without one.";
  // Agents draw a tool's result in the terminal.
  const listed = matches.map(({ item }) => ({ item: { ...item, description: markedProse(item.description) } }));
  return renderAdvertisement(listed, pathModeOf(workspace));
}
