// Git, for questions about a repository that somebody else may have made.
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { succeedsSync } from "./process.ts";

/** A repository's config can name a file monitor, or a remote to fetch missing objects from. Neither may run. */
export const gitFor = (repository: string, top = repository) => ({
  args: ["-c", "core.fsmonitor=false", `--git-dir=${join(repository, ".git")}`, `--work-tree=${top}`],
  env: { ...process.env, GIT_INDEX_FILE: undefined, GIT_ALLOW_PROTOCOL: "", LC_ALL: "C" },
});

/** A folder and those above it, up to `top`. */
export const foldersUp = (folder: string, top?: string): string[] =>
  folder === top || dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder), top)];

export const repositoriesOver = (folder: string, top?: string): string[] =>
  foldersUp(folder, top).filter((one) => existsSync(join(one, ".git")));

/** Whether a repository between `top` and a file ignores it. Both are real paths. */
export const isIgnoredBelow = (top: string, file: string): boolean =>
  repositoriesOver(dirname(file), top).some((cwd) => {
    const { args, env } = gitFor(cwd);
    const question = ["git", ...args, "check-ignore", "--quiet", `./${relative(cwd, file)}`];
    return succeedsSync(question, { cwd, env, timeoutMs: 5000 });
  });
