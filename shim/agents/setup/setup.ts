import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { writeUserFile } from "../../lib/files.ts";
import type { Invocation } from "../../settings/places.ts";
import { AGENT_TITLES, type Agent, configFolderOf, ompRootOf } from "../folders.ts";
import { editHooks } from "../hook/setup.ts";
import { editOmp, editPi } from "../pi/setup.ts";
import type { Edit } from "./config-file.ts";

export interface SetupOptions {
  remove?: boolean;
  dryRun?: boolean;
}

export interface SetupReport extends Required<Pick<Edit, "path" | "entry" | "notes">> {
  agent: Agent;
  status: "added" | "updated" | "removed" | "unchanged";
  dryRun: boolean;
}

function editFor(agent: Agent, invocation: Invocation, remove: boolean): Edit {
  const folder = configFolderOf(agent, invocation);
  if (agent === "pi") return editPi(folder, remove);
  if (agent === "omp") return editOmp(folder, ompRootOf(invocation).root, remove);
  return editHooks(agent, folder, remove);
}

function save(path: string, text: string): void {
  try {
    writeUserFile(path, text);
  } catch (error) {
    const cause = messageOf(error).split(",")[0];
    throw new SluiceError("storage", `Cannot write ${path} (${cause}). Make it writable, then run this again.`);
  }
}

/** Makes an agent run this installation of Sluice, or stop doing so. The login is never part of what is written. */
export function setUp(agent: Agent, invocation: Invocation, options: SetupOptions = {}): SetupReport {
  const { remove = false, dryRun = false } = options;
  const { path, text, wasThere, entry, notes = [], isIgnored } = editFor(agent, invocation, remove);
  if (isIgnored && !remove)
    notes.push(`${AGENT_TITLES[agent]} ignores this whole file until you take out its comments and trailing commas.`);
  if (text !== undefined && !dryRun) save(path, text);
  const status = text === undefined ? "unchanged" : remove ? "removed" : wasThere ? "updated" : "added";
  return { agent, status, path, entry, notes, dryRun };
}
