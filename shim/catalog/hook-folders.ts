// Apart from the log, so that an event with nothing to do loads no schema.
import { join } from "node:path";
import { sha256 } from "../../shared/digest.ts";

export const digestOf = (text: string): string => sha256(text).slice(0, 32);
export const sessionsFolderOf = (home: string): string => join(home, "hook", "sessions");
export const sessionFolderOf = (home: string, id: string): string => join(sessionsFolderOf(home), digestOf(id));
/** A subagent's events have its parent's session. */
export const logIdOf = (session: string, subagent?: string): string => [session, subagent ?? []].flat().join("/");
/** While a session has no such file, none of its events is passed over. */
export const watchPathOf = (sessionFolder: string): string => join(sessionFolder, "watch.json");
