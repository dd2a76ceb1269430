import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { SluiceError } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { run } from "../../lib/process.ts";
import { surveyTree } from "../publish/survey.ts";
import type { Upstream } from "./upstream.ts";

const CLONE_TIMEOUT_MS = 600_000;

export const isGitUrl = (text: string): boolean =>
  /^(?:(?:https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/i.test(text) && !existsSync(text);

const withoutCredentials = (text: string): string =>
  text
    .replace(/(https?:\/\/)[^/\s]*@/gi, "$1")
    .replace(/(:\/\/[^/\s:@]*):[^/\s]*@/g, "$1@")
    .replace(/\?[^\s#']*/g, "");

async function git(args: string[], signal: AbortSignal): Promise<string> {
  // Files must be as they were committed on every machine, and nobody is there to type a password.
  const argv = ["git", "-c", "core.autocrlf=false", "-c", "protocol.ext.allow=never", ...args];
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  const { ending, status, stdout, stderr } = await run(argv, { env, signal, timeoutMs: CLONE_TIMEOUT_MS });
  if (ending === "exit" && status === 0) return stdout.trim();
  const reason =
    ending === "missing" ? "git is not installed" : clip(oneLine(withoutCredentials(stderr)), 300) || ending;
  throw new SluiceError(
    "source_failed",
    `The repository cannot be cloned (${reason}). Check the URL, and that \`git clone\` works here.`,
  );
}

/** A repository, at its default branch or at the branch or tag after `#`. */
export function gitUpstream(address: string, name: string | undefined, signal: AbortSignal): Upstream {
  const [url = "", branch] = address.split("#");
  const repository = foldName(url.replace(/(?:\.git)?\/*$/, "").replace(/^.*[/:]/, "")) || "repository";
  return {
    subscription: { name: name ?? repository, type: "git", location: withoutCredentials(address) },
    async read(scratch) {
      // A skill at the top of the repository takes its name from this folder.
      const folder = join(scratch, repository);
      await git(
        ["clone", "--quiet", "--depth=1", ...(branch ? [`--branch=${branch}`] : []), "--", url, folder],
        signal,
      );
      const version = await git(["-C", folder, "rev-parse", "HEAD"], signal);
      // All that a clone holds is tracked.
      const survey = await surveyTree(folder, { includeIgnored: true });
      const within = (path: string) => relative(folder, path).replaceAll(sep, "/");
      const refOf = ({ path }: { path: string }) => within(dirname(path)) || ".";
      const shown = <T extends { path: string }>(item: T): T => ({ ...item, path: within(item.path) });
      return {
        candidates: survey.candidates.map((one) => ({ ...shown(one), origin: { ref: refOf(one), version } })),
        refused: survey.refused.map(shown),
        warnings: survey.warnings.map(shown),
        current: [],
        refs: new Set([...survey.candidates, ...survey.refused].map(refOf)),
      };
    },
  };
}
