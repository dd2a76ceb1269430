import * as z from "zod";
import { markedProse } from "../../../shared/marks.ts";
import type { Tool } from "../../agents/pi/host/host.ts";
import type { Session } from "../../agents/pi/host/session.ts";
import { isOffered } from "../../catalog/catalog.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { renderAdvertisement } from "./advertisement.ts";

const Input = z.object({
  query: z.string().describe("Keywords for the task or technology"),
  limit: z.int().min(1).max(20).default(8),
});

/** Lets the agent recover when automatic selection has missed. */
export const skillSearchTool = (
  workspaceOf: (session: Session) => Promise<Workspace>,
): Tool<z.infer<typeof Input>> => ({
  name: "skill_search",
  label: "Skill search",
  description: "Search all skills by keyword. Gives each match's name, description and the file to read.",
  input: Input,
  async run({ query, limit }, session) {
    const { catalog, settings } = await workspaceOf(session);
    const matches = catalog.search(query, limit, isOffered);
    if (matches.length === 0) return "No skill matches. Try other words, or go on without one.";
    return renderAdvertisement(
      // The host draws a tool's result in the terminal.
      matches.map(({ item }) => ({ ...item, description: markedProse(item.description) })),
      settings.values["activation.pathMode"],
    );
  },
});
