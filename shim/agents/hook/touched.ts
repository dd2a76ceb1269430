// The files that a session's tools have touched since its last prompt.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { sessionFolderOf } from "../../catalog/hook-folders.ts";
import { readText, statOf, tryOr } from "../../lib/files.ts";

const listIn = (home: string, id: string): string => join(sessionFolderOf(home, id), "touched");

const WORDS_TRIED = 20;

/** Codex reads files through its shell, so the words of a command count where they are files. */
export function noteTouched(home: string, id: string, input: Record<string, unknown>, cwd: string): void {
  const words = input.file_path
    ? [String(input.file_path)]
    : String(input.command ?? "").split(/[\s'",;|&<>]+/, WORDS_TRIED);
  const paths = words.map((word) => resolve(cwd, word)).filter((path) => input.file_path || statOf(path)?.isFile());
  // Before a session's first prompt has made its folder, there is nothing to add to.
  if (paths.length > 0)
    tryOr(() => appendFileSync(listIn(home, id), `${paths.join("\n")}\n`, { mode: 0o600 }), undefined);
}

export function touchedIn(home: string, id: string): string[] {
  return existsSync(listIn(home, id)) ? readText(listIn(home, id)).split("\n").filter(Boolean) : [];
}

export const forgetTouched = (home: string, id: string): void => rmSync(listIn(home, id), { force: true });
