import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { plural } from "../../../shared/text.ts";
import { describeFailure, describeSource } from "../../catalog/status.ts";
import { activeViews, type ViewChoices } from "../../catalog/views.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { writeAtomic } from "../../lib/files.ts";
import { namesIn } from "../../lib/leftovers.ts";
import { loginPathOf } from "../../settings/login.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { checkRules, collisionsIn, idleAllowances, missingMembers } from "./cross-checks.ts";
import { checkRequired } from "./requirements.ts";

export interface Check {
  topic: string;
  status: "ok" | "warning" | "failed";
  message: string;
}

const check = (topic: string, status: Check["status"], message: string): Check => ({ topic, status, message });

/** One check for each finding, or one that says all is well. */
const findings = (topic: string, status: Check["status"], messages: string[], ifNone?: string): Check[] =>
  messages.length > 0 || !ifNone
    ? messages.map((message) => check(topic, status, message))
    : [check(topic, "ok", ifNone)];

function checkHome(invocation: Invocation): Check {
  const home = homeOf(invocation);
  const probe = join(home, `.probe-${process.pid}`);
  try {
    writeAtomic(probe, "probe");
    rmSync(probe);
  } catch (error) {
    return check("home", "failed", `${home} cannot be written (${messageOf(error)}). Set SLUICE_HOME to one that can.`);
  }
  const login = loginPathOf(invocation);
  const isOpen = process.platform !== "win32" && (statSync(login, { throwIfNoEntry: false })?.mode ?? 0) & 0o077;
  return isOpen ? check("home", "failed", `Others can read ${login}. Run chmod 600 on it.`) : check("home", "ok", home);
}

function checkSettings({ settings, problems }: Workspace): Check[] {
  const byOrigin = Map.groupBy(Object.entries(settings.origins), ([, origin]) => origin);
  const origins = [...byOrigin].map(([origin, keys]) => `${keys.map(([key]) => key).join(", ")} from ${origin}`);
  return findings("settings", "failed", problems, origins.join("; ") || "all defaults");
}

/** Files that were probably meant to hold settings, and are not read. */
function misnamedFiles({ invocation, settings }: Workspace): string[] {
  const beside = (folder: string, right: string, pattern: RegExp) =>
    namesIn(folder)
      .filter((name) => pattern.test(name) && !(name.toLowerCase() === right && existsSync(join(folder, right))))
      .map((name) => `${join(folder, name)} is not read. Put its settings in ${right}.`);
  return [
    ...beside(homeOf(invocation), "config.yml", /^config\.(?:ya?ml|json)(?:\.txt)?$/i),
    ...settings.project.folders.flatMap((one) => beside(one, ".sluice.yml", /^\.?sluice\.(?:ya?ml|json)(?:\.txt)?$/i)),
  ];
}

async function checkLogin({ team, catalog: { configured: sources } }: Workspace): Promise<Check[]> {
  if (!team) {
    return [check("login", sources.length > 0 ? "warning" : "failed", "No team catalog. Run `sluice login URL`.")];
  }
  // The source's own line says why this fails, if it does.
  const caller = team.source.status().failure ? undefined : await team.client.whoami().catch(() => undefined);
  return caller ? [check("login", "ok", `${caller.name}, with the ${caller.role} role`)] : [];
}

/** Looks at everything that Sluice depends on. Each finding that is not `ok` says how to fix it. */
export async function diagnose(
  workspace: Workspace,
  agent: { olderTools: string[]; views?: ViewChoices },
): Promise<Check[]> {
  const { catalog, invocation } = workspace;
  await catalog.refresh();
  const sources = catalog.sources.flatMap((source) => {
    const status = source.status();
    const failure = describeFailure(status);
    return [
      failure ? check("source", "failed", `${source.id}: ${failure}`) : check("source", "ok", describeSource(source)),
      ...findings("source", "warning", status.problems),
    ];
  });
  const views = await activeViews(catalog, agent.views ?? new Map());
  const rules = await checkRules(workspace);
  const { names: required, missing, tooLong } = await checkRequired(workspace);
  return [
    checkHome(invocation),
    ...checkSettings(workspace),
    ...findings("settings", "warning", [...misnamedFiles(workspace), ...idleAllowances(workspace)]),
    ...(await checkLogin(workspace)),
    ...sources,
    ...findings(
      "views",
      "failed",
      views.flatMap(({ problem }) => problem ?? []),
    ),
    ...findings("required", "failed", missing, tooLong.length === 0 ? required.join(", ") : undefined),
    ...findings("required", "warning", tooLong),
    ...findings("collisions", "warning", collisionsIn(catalog), "none"),
    ...findings("rules", "failed", rules.broken, plural(rules.count, "rule")),
    ...findings("rules", "warning", rules.idle),
    ...findings("routers", "warning", await missingMembers(catalog)),
    ...findings("tools", "warning", agent.olderTools),
  ];
}
