import { chmodSync, existsSync, lstatSync, mkdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { AGENT_TITLES, type Agent } from "../../../shared/agents.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import { readText, storedJson, writeDurable, writeUserFile } from "../../lib/files.ts";
import { attempt } from "../../lib/leftovers.ts";
import { withLock } from "../../lib/lock.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { configFolderOf } from "../folders.ts";
import { editClaude, stateFileOf } from "../hook/setup/claude.ts";
import { editCodex } from "../hook/setup/codex.ts";
import { editGemini } from "../hook/setup/gemini.ts";
import { editOpenCode } from "../opencode/setup.ts";
import { editOmp, editPi } from "../pi/setup.ts";
import type { Edit, FileChange, Job } from "./edit.ts";
import { editLauncher } from "./launcher.ts";

export interface SetupOptions {
  remove?: boolean;
  dryRun?: boolean;
}

export interface SetupReport extends Required<Pick<Edit, "entry" | "notes" | "obstacles">> {
  agent: Agent;
  status: "added" | "updated" | "removed" | "unchanged";
  /** The file that makes the agent run Sluice. */
  path: string;
  changed: string[];
  dryRun: boolean;
}

const EDITORS: Record<Agent, (job: Job) => Edit> = {
  pi: editPi,
  omp: editOmp,
  claude: editClaude,
  codex: editCodex,
  gemini: editGemini,
  opencode: editOpenCode,
};

/** By file, what `Job.ownIn` gives. It has keys and rules, and no value of the user's. */
const ownRecord = storedJson(1, { files: z.record(z.string(), z.array(z.string())) }, writeDurable);
const ownPathOf = (home: string, agent: Agent): string => join(home, "setup", `${agent}.json`);
const WHOLE_FILE = "/";

const isBlank = (text: string): boolean => /^\s*(?:\{\s*\})?\s*$/.test(text);

/** What `setUp` would do. */
export function planSetup(agent: Agent, invocation: Invocation, remove = false) {
  const home = homeOf(invocation);
  const stored = Object.entries(ownRecord.read(ownPathOf(home, agent))?.files ?? {});
  const own = new Map(stored.map(([path, marks]) => [path, new Set(marks)]));
  const ownIn = (path: string) => own.get(path) ?? own.set(path, new Set()).get(path)!;
  const edit = EDITORS[agent]({ invocation, folder: configFolderOf(agent, invocation), home, remove, ownIn });

  const ignored = edit.files.flatMap(({ path, unreadable = [] }) =>
    unreadable.length > 0
      ? `${AGENT_TITLES[agent]} reads none of ${path} until you take out its ${unreadable.join(" and ")}.`
      : [],
  );
  const hasLauncher = !remove && agent !== "pi" && agent !== "omp";
  // What makes the agent run Sluice goes in last.
  const changes = [...(hasLauncher ? editLauncher(home) : []), ...edit.files.toReversed()].filter(
    (file): file is FileChange & { text: string } => file.text !== undefined,
  );
  return {
    ...edit,
    steps: edit.steps ?? [],
    obstacles: remove ? [] : [...ignored, ...(edit.obstacles ?? [])],
    hasLauncher,
    changes,
    own,
    ownIn,
  };
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const cause = messageOf(error).split(",")[0];
    throw new SluiceError("storage", `Cannot write ${path} (${cause}). Make it writable, then run this again.`);
  }
}

/** Gemini CLI complains of an extension's folder that is empty. */
function removeFile(path: string): void {
  rmSync(path);
  if (basename(dirname(path)) === "sluice") attempt(() => rmdirSync(dirname(path)));
}

function apply(agent: Agent, home: string, plan: ReturnType<typeof planSetup>, remove: boolean): void {
  const { changes, own, ownIn } = plan;
  const ownPath = ownPathOf(home, agent);
  if (!remove) {
    for (const { path } of changes) if (existsSync(path) && isBlank(readText(path))) ownIn(path).add(WHOLE_FILE);
    const files = Object.fromEntries([...own].flatMap(([path, marks]) => (marks.size > 0 ? [[path, [...marks]]] : [])));
    if (Object.keys(files).length > 0) writing(ownPath, () => ownRecord.write(ownPath, { files }));
  }
  for (const { path, run } of plan.steps) writing(path, run);
  if (plan.hasLauncher) writing(home, () => mkdirSync(snapshotRootOf(home), { recursive: true, mode: 0o700 }));

  for (const { path, text, mode } of changes)
    writing(path, () => {
      if (isBlank(text) && !ownIn(path).has(WHOLE_FILE) && !lstatSync(path).isSymbolicLink()) return removeFile(path);
      writeUserFile(path, text);
      if (mode) chmodSync(path, mode);
    });
  if (remove) writing(ownPath, () => rmSync(ownPath, { force: true }));
}

/** Makes an agent run this installation of Sluice, or stop doing so. The login is never part of what is written. */
export async function setUp(agent: Agent, invocation: Invocation, options: SetupOptions = {}): Promise<SetupReport> {
  const { remove = false, dryRun = false } = options;
  async function run(): Promise<SetupReport> {
    const plan = planSetup(agent, invocation, remove);
    if (!dryRun) apply(agent, homeOf(invocation), plan, remove);
    const { files, entry, notes = [], obstacles, wasThere, changes, steps } = plan;
    const changed = [...steps, ...changes].map(({ path }) => path).toReversed();
    const status = changed.length === 0 ? "unchanged" : remove ? "removed" : wasThere ? "updated" : "added";
    return { agent, status, path: files[0].path, changed, entry, notes, obstacles, dryRun };
  }
  // A running Claude Code takes the same lock to rewrite its state.
  const state = agent === "claude" && stateFileOf({ invocation, folder: configFolderOf(agent, invocation) });
  return state && !dryRun && existsSync(state) ? withLock(state, run) : run();
}
