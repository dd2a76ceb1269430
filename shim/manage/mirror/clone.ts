import { SluiceError } from "../../../shared/errors.ts";
import { withoutCredentials } from "../../../shared/records/places.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { run } from "../../lib/process.ts";
import { indexUnder, isCheckedOut, slashed } from "../publish/checkout.ts";

const TIMEOUT_MS = 600_000;
/** What `git clone --branch` does not take. */
const FETCHED = /^(?:[\da-fA-F]{4,64}|HEAD|refs\/.+)$/;
/** The address of a folder's page on GitHub or GitLab. */
const WEB_PAGE = /^(.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)\/?(.*?)(?:\/?SKILL\.md)?$/;

/** What git printed, or why it failed. */
async function git(args: string[], signal: AbortSignal): Promise<{ stdout: string; fault?: string }> {
  // Files must be as they were committed on every machine, and nobody is there to type a password.
  const argv = ["git", "-c", "core.autocrlf=false", "-c", "protocol.ext.allow=never", "--literal-pathspecs", ...args];
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  const { ending, status, stdout, stderr } = await run(argv, { env, signal, timeoutMs: TIMEOUT_MS });
  if (ending === "exit" && status === 0) return { stdout: stdout.trim() };
  const fault =
    ending === "missing" ? "git is not installed" : clip(oneLine(withoutCredentials(stderr)), 300) || ending;
  return { stdout, fault };
}

async function checkOutCommit(folder: string, ref: string, signal: AbortSignal): Promise<string | undefined> {
  const inClone = async (...args: string[]) => (await git(["-C", folder, ...args], signal)).fault;
  const checkOut = (what: string) => inClone("checkout", "--quiet", "--detach", what, "--");
  if (!(await inClone("fetch", "--quiet", "--depth=1", "origin", ref))) return checkOut("FETCH_HEAD");
  // A server gives no commit by a short id, and some give none by any, so it is looked for in the whole history.
  const all = ["--depth=2147483647", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*"];
  const fault = await inClone("fetch", "--quiet", ...all);
  return fault ?? ((await checkOut(ref)) && `it has no branch, tag or commit ${ref}`);
}

function adviceOn(url: string): string {
  const [, repository, ref, path] = WEB_PAGE.exec(withoutCredentials(url)) ?? [];
  if (!repository) return "Check the URL, and that `git clone` works here.";
  return `If that is a page of its site, give ${repository}#${ref}${path && ` --path ${path}`}.`;
}

/** Clones the default branch, or a branch, tag or commit. Gives the commit. */
export async function clone(
  url: string,
  ref: string | undefined,
  folder: string,
  signal: AbortSignal,
): Promise<string> {
  const isCommit = ref !== undefined && FETCHED.test(ref);
  const branch = ref && !isCommit ? [`--branch=${ref}`] : [];
  const fault =
    (await git(["clone", "--quiet", "--depth=1", "--origin=origin", ...branch, "--", url, folder], signal)).fault ??
    (isCommit ? await checkOutCommit(folder, ref, signal) : undefined);
  const head = fault ? { stdout: "", fault } : await git(["-C", folder, "rev-parse", "HEAD"], signal);
  if (!head.fault) return head.stdout;
  throw new SluiceError("source_failed", `The repository cannot be cloned (${head.fault}). ${adviceOn(url)}`);
}

/** Fetches a clone's submodules and theirs, each by itself so that one cannot hold back the rest. Gives why each failed. */
export async function fetchSubmodules(
  url: string,
  top: string,
  isWanted: (path: string) => boolean,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const faults = new Map<string, string>();
  // A repository from elsewhere must not have this machine's repositories published.
  const config = ["-c", `protocol.file.allow=${/^file:/i.test(url) ? "always" : "never"}`];
  const repositories = [top];
  for (const repository of repositories) {
    for (const submodule of (await indexUnder(repository, repository)).submodules) {
      if (!isWanted(slashed(top, submodule))) continue;
      const update = ["submodule", "--quiet", "update", "--init", "--checkout", "--depth=1"];
      const { fault } = await git(
        [...config, "-C", repository, ...update, "--", slashed(repository, submodule)],
        signal,
      );
      if (fault) faults.set(slashed(top, submodule), fault);
      else if (isCheckedOut(submodule)) repositories.push(submodule);
    }
  }
  return faults;
}
