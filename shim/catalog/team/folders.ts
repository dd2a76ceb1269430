// Each login has a cache folder of its own, since what the Worker lists depends on who asks.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { shortHash } from "../../../shared/digest.ts";
import { attempt, pathsIn } from "../../lib/leftovers.ts";
import type { Login } from "../../settings/login.ts";
import { CheckLog } from "../check-log.ts";

export const checkPathOf = (folder: string, token: string): string => join(folder, `check-${shortHash(token)}.json`);

function succeededAt(path: string): number {
  const log = new CheckLog(path);
  attempt(() => log.load());
  return log.last.succeededAt ?? 0;
}

/** The first release had one folder for each Worker. That stays with the token which last filled it. */
export function teamFolderOf(home: string, { url, token }: Login): string {
  const common = join(home, "cache", `team-${shortHash(url)}`);
  const own = `${common}-${shortHash(token)}`;
  if (existsSync(own)) return own;
  const checks = pathsIn(common).filter((path) => /^check-.*\.json$/.test(basename(path)));
  const [last] = checks.sort((a, b) => succeededAt(b) - succeededAt(a));
  return last === checkPathOf(common, token) ? common : own;
}

export const teamFoldersIn = (home: string): string[] =>
  pathsIn(join(home, "cache")).filter((path) => /^team(?:-[0-9a-f]{16}){1,2}$/.test(basename(path)));
