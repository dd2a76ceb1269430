// The files that a session's tools have touched since its last prompt.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { sessionFolderOf } from "../../catalog/hook-folders.ts";
import { readText, tryOr } from "../../lib/files.ts";

const listIn = (home: string, id: string): string => join(sessionFolderOf(home, id), "touched");

/** Before a session's first prompt has made its folder, there is nothing to add to. */
export function noteTouched(home: string, id: string, path: string, cwd: string): void {
  tryOr(() => appendFileSync(listIn(home, id), `${resolve(cwd, path)}\n`, { mode: 0o600 }), undefined);
}

export function touchedIn(home: string, id: string): string[] {
  return existsSync(listIn(home, id)) ? readText(listIn(home, id)).split("\n").filter(Boolean) : [];
}

export const forgetTouched = (home: string, id: string): void => rmSync(listIn(home, id), { force: true });
