import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { foldersUp } from "../../lib/git.ts";

const MARKS = [".claude-plugin", ".codex-plugin", "gemini-extension.json"];

/** What a skill may mean by its plugin's root: the nearest folder with a manifest, then the one that holds `skills`. */
export function pluginRootsOf(folder: string): string[] {
  const above = foldersUp(folder);
  const marked = above.find((one) => MARKS.some((mark) => existsSync(join(one, mark))));
  const skills = above.slice(1).find((one) => basename(one) === "skills");
  return [marked ?? [], skills ? dirname(skills) : []].flat();
}
