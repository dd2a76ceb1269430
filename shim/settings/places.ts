import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isInside } from "../lib/files.ts";
import { foldersUp } from "../lib/git.ts";

export type HostName = "pi" | "omp";

/** Where Sluice is running. Everything that depends on the machine is derived from this. */
export interface Invocation {
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Absent in the `sluice` command. */
  host?: HostName;
  /** What the Worker's list of machines calls it, where that is not the host or the command. */
  agent?: string;
  /** False when the host has not been told to trust the project, whose settings are then ignored. */
  trustsProject: boolean;
}

export const expandPath = (path: string, base: string): string =>
  resolve(
    base,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );

/** A program given by a path starts from `base`. One given by its name is looked for on the PATH. */
export const expandCommand = (argv: string[], base: string): string[] =>
  argv.map((word, at) => ((at === 0 ? /[\\/]/.test(word) : word.startsWith("~/")) ? expandPath(word, base) : word));

export const homeOf = ({ env, cwd }: Invocation): string => expandPath(env.SLUICE_HOME || "~/.sluice", cwd);

/** The host's own folder. With no host, those of both, OMP's first. */
export function agentFoldersOf({ env, cwd, host }: Invocation): string[] {
  if (env.PI_CODING_AGENT_DIR) return [expandPath(env.PI_CODING_AGENT_DIR, cwd)];
  const folders = { omp: env.PI_CONFIG_DIR || ".omp", pi: ".pi" };
  return (host ? [folders[host]] : Object.values(folders)).map((folder) => join(homedir(), folder, "agent"));
}

function holdsHome(folder: string): boolean {
  const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);
  return dirname(folder) === folder || isInside(real(folder), real(homedir()));
}

/** The repository's root, or else the working directory. The home folder and those above it are no project. */
export function projectRootOf({ cwd }: Pick<Invocation, "cwd">): string | undefined {
  if (holdsHome(cwd)) return undefined;
  for (let folder = resolve(cwd); !holdsHome(folder); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return folder;
  return resolve(cwd);
}

/** The working directory and the folders above it in its project, nearest first. */
export const projectFoldersOf = (invocation: Invocation, root = projectRootOf(invocation)): string[] =>
  root ? [invocation.cwd, ...foldersUp(resolve(invocation.cwd), root).slice(1)] : [invocation.cwd];

/** Whether a file belongs to the project. A session started in the home folder has no project. */
export function isInProject(invocation: Invocation, path: string): boolean {
  const root = isAbsolute(path) && projectRootOf(invocation);
  return root ? isInside(root, path) : false;
}
