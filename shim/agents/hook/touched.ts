// The files that a session's tools have touched since its last prompt. `folder` is the session's.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText, statOf, tryOr } from "../../lib/files.ts";

const listIn = (folder: string): string => join(folder, "touched");

const WORDS_TRIED = 20;

/** Codex reads and changes files through commands, so the words of one count where they are files. */
export function noteTouched(folder: string, input: Record<string, unknown>, cwd: string): void {
  const words = input.file_path
    ? [String(input.file_path)]
    : String(input.command ?? "").split(/[\s'",;|&<>]+/, WORDS_TRIED);
  const paths = words.map((word) => resolve(cwd, word)).filter((path) => input.file_path || statOf(path)?.isFile());
  // Before a session's first prompt has made its folder, there is nothing to add to.
  if (paths.length > 0)
    tryOr(() => appendFileSync(listIn(folder), `${paths.join("\n")}\n`, { mode: 0o600 }), undefined);
}

export function touchedIn(folder: string): string[] {
  return existsSync(listIn(folder)) ? readText(listIn(folder)).split("\n").filter(Boolean) : [];
}

export const forgetTouched = (folder: string): void => rmSync(listIn(folder), { force: true });
