// A checkout's remotes, read from git's files, since a prompt has no time to start git.
import { join, resolve } from "node:path";
import { readText, statOf, targetOf, tryOr } from "./files.ts";
import { repositoriesOver } from "./git.ts";

const MAX_FILE_BYTES = 2 ** 20;

/** Someone else may have made the checkout, so what is no small, plain file is not opened. */
function textOf(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? tryOr(() => readText(path), "") : "";
}

/** In a worktree or a submodule, `.git` is a file that names the real folder. A worktree's names the one that it shares. */
function configOf(checkout: string): string {
  const own = resolve(checkout, /^gitdir:(.+)/.exec(textOf(join(checkout, ".git")))?.[1]?.trim() ?? ".git");
  return textOf(resolve(own, textOf(join(own, "commondir")).trim(), "config"));
}

/** The URL of each remote of the checkout that a folder is in. */
export function remotesOf(folder: string): string[] {
  const [checkout] = repositoriesOver(targetOf(folder));
  let isRemote = false;
  return (checkout ? configOf(checkout).split("\n") : []).flatMap((line) => {
    const [, section, rest = line] = /^\s*\[([^\]]*)\](.*)/.exec(line) ?? [];
    if (section !== undefined) isRemote = /^remote[\s.]/i.test(section);
    const [, quoted, bare] = (isRemote && /^\s*url\s*=\s*(?:"([^"]*)"|([^\s;#]+))/i.exec(rest)) || [];
    return quoted ?? bare ?? [];
  });
}
