// MCP does not tell a server whose call it is answering. The hook hears of each call just before, and leaves a note.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../catalog/hook-folders.ts";
import { readJson, targetOf, writeAtomic } from "../../lib/files.ts";
import { modifiedAt, pathsIn } from "../../lib/leftovers.ts";
import type { Address } from "./session.ts";

export interface Call extends Address {
  tool: string;
  input: unknown;
}

/** A call can wait this long for the user's approval. An older note is of one that was refused. */
const WAIT_MS = 60 * 60_000;

const folderOf = (home: string, project: string): string => join(home, "hook", "calls", digestOf(targetOf(project)));

export const noteCall = (home: string, project: string, call: Call): void =>
  writeAtomic(join(folderOf(home, project), `${randomUUID()}.json`), JSON.stringify(call));

/** The latest note that fits, which is then gone. */
export function takeCall(home: string, project: string, fits: (call: Call) => boolean): Call | undefined {
  const notes = pathsIn(folderOf(home, project)).map((path) => ({ path, at: modifiedAt(path) }));
  let found: Call | undefined;
  for (const { path, at } of notes.sort((a, b) => b.at - a.at)) {
    const call = Object(readJson(path)) as Call;
    const isOld = Date.now() - at > WAIT_MS;
    if (!found && !isOld && fits(call)) found = call;
    if (isOld || found === call) rmSync(path, { force: true });
  }
  return found;
}
