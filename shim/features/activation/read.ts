import { statSync } from "node:fs";
import * as z from "zod";
import { SluiceError } from "../../../shared/errors.ts";
import { formatBytes, LIMITS } from "../../../shared/limits.ts";
import { marked } from "../../../shared/marks.ts";
import { PageNumber } from "../../../shared/paging.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { History } from "../../conversation/marker.ts";
import { locationNote, pathModeOf } from "../../conversation/paths.ts";
import { readText } from "../../lib/files.ts";
import { isOwnFile } from "./direct-reads.ts";
import { filledFile } from "./placeholders.ts";

export const SkillRead = z.object({
  name: z.string().min(1),
  path: z.string().optional().describe("One of the skill's other files"),
  page: PageNumber,
});
type SkillRead = z.infer<typeof SkillRead>;

/** @example addressOf({ name: "$deploy", path: "notes.md" }) // "skill://deploy/notes.md" */
export function addressOf({ name, path }: SkillRead): string {
  const address = `skill://${name.trim().replace(/^(?:skill:\/\/|\$)/i, "")}`;
  return path ? `${address.split("/", 3).join("/")}/${encodeURI(path.replace(/^\.\//, ""))}` : address;
}

/** A skill's file for an agent that cannot open it, and word of where it is. */
export async function readSkill(request: SkillRead, workspace: Workspace, history: History) {
  const address = addressOf(request);
  const { locate } = await import("./skill-address.ts");
  const { file, record } = (await locate(address, workspace, history)) ?? {};
  if (!file) throw new SluiceError("not_found", `No skill is at ${address}. Search for its name.`);
  await workspace.catalog.ensureMentioned(file);
  const stat = statSync(file, { throwIfNoEntry: false });
  // This runs with no question to the user.
  const isOwn = !record?.source.isLocal || isOwnFile(record, file, workspace.catalog);
  if (!stat?.isFile() || !isOwn) throw new SluiceError("not_found", `The skill has no file at ${address}.`);
  if (stat.size > LIMITS.entryBytes)
    throw new SluiceError("too_large", `${address} is over ${formatBytes(LIMITS.entryBytes)}. Open it as a file.`);
  const note = locationNote(address, file, pathModeOf(workspace));
  const text = readText(file).replaceAll("\r\n", "\n");
  return {
    text: marked(record ? filledFile(record, file, text, pathModeOf(workspace)) : text),
    note: note && marked(note),
  };
}
