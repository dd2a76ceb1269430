import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../shared/errors.ts";
import { describeFailure, describeSource } from "./catalog/status.ts";
import type { Workspace } from "./catalog/workspace.ts";
import { writeAtomic } from "./files.ts";
import { loginPathOf } from "./settings/login.ts";
import { homeOf, type Surroundings } from "./settings/places.ts";

export interface Check {
  topic: string;
  status: "ok" | "warning" | "failed";
  message: string;
}

const check = (topic: string, status: Check["status"], message: string): Check => ({ topic, status, message });

function checkHome(surroundings: Surroundings): Check {
  const home = homeOf(surroundings);
  const probe = join(home, `.probe-${process.pid}`);
  try {
    writeAtomic(probe, "probe");
    rmSync(probe);
  } catch (error) {
    return check("home", "failed", `${home} cannot be written (${messageOf(error)}). Set SLUICE_HOME to one that can.`);
  }
  const login = loginPathOf(surroundings);
  const isOpen = process.platform !== "win32" && (statSync(login, { throwIfNoEntry: false })?.mode ?? 0) & 0o077;
  return isOpen ? check("home", "failed", `Others can read ${login}. Run chmod 600 on it.`) : check("home", "ok", home);
}

function checkSettings({ settings, problems }: Workspace): Check[] {
  if (problems.length > 0) return problems.map((problem) => check("settings", "failed", problem));
  const origins = Object.entries(settings.origins).map(([key, origin]) => `${key} from ${origin}`);
  return [check("settings", "ok", origins.join("; ") || "all defaults")];
}

async function checkLogin({ catalog: { team, sources } }: Workspace): Promise<Check[]> {
  if (!team) {
    return [check("login", sources.length > 0 ? "warning" : "failed", "No team catalog. Run `sluice login URL`.")];
  }
  // The source's own line says why this fails, if it does.
  const caller = team.status().failure ? undefined : await team.client.whoami().catch(() => undefined);
  return caller ? [check("login", "ok", `${caller.name}, with the ${caller.role} role`)] : [];
}

/** Looks at everything that Sluice depends on. Each finding that is not `ok` says how to fix it. */
export async function diagnose(workspace: Workspace, surroundings: Surroundings): Promise<Check[]> {
  await workspace.catalog.refresh();
  const sources = workspace.catalog.sources.flatMap((source) => {
    const status = source.status();
    const failure = describeFailure(status);
    return [
      failure ? check("source", "failed", `${source.id}: ${failure}`) : check("source", "ok", describeSource(source)),
      ...status.problems.map((problem) => check("source", "warning", problem)),
    ];
  });
  return [checkHome(surroundings), ...checkSettings(workspace), ...(await checkLogin(workspace)), ...sources];
}
