import { SluiceError } from "../../../shared/errors.ts";
import { MiB } from "../../../shared/limits.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { gitFor } from "../../lib/git.ts";
import { run } from "../../lib/process.ts";

const TIMEOUT_MS = 120_000;

/** The fields that a command with `-z` prints. Nothing if the folder is no repository. */
export async function askGit(
  repository: string,
  args: string[],
  { top = repository, env, input }: { top?: string; env?: NodeJS.ProcessEnv; input?: string } = {},
): Promise<string[] | undefined> {
  const git = gitFor(repository, top);
  const { ending, status, stdout, stderr } = await run(["git", ...git.args, "--literal-pathspecs", ...args], {
    cwd: top,
    env: { ...git.env, ...env },
    input,
    timeoutMs: TIMEOUT_MS,
    maxBytes: 256 * MiB,
  });
  if (ending === "exit" && status === 0) return stdout.split("\0").slice(0, -1);
  if (/not a git repository|invalid gitfile/.test(stderr)) return undefined;
  const reason = ending === "missing" ? "git is not installed" : clip(oneLine(stderr), 300) || ending;
  throw new SluiceError(
    "source_failed",
    `Git cannot tell which files of ${repository} are ignored (${reason}). Repair that, or give --include-ignored.`,
  );
}
