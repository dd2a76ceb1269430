import { type Command, InvalidArgumentError, Option } from "commander";
import { TEAM } from "../../../shared/activation/lookup.ts";
import { parseReference } from "../../../shared/activation/references.ts";
import { AGENTS } from "../../../shared/agents.ts";
import { foldName, RecordName } from "../../../shared/records/names.ts";
import { assertInProject, type Destination, skillsFoldersOf } from "../../agents/skill-folders.ts";
import { resolve } from "../../catalog/lookup.ts";
import type { SkillSpec } from "../../manage/pull/plan.ts";
import type { PullOptions, PullReport } from "../../manage/pull/pull.ts";
import { homeOf } from "../../settings/places.ts";
import { currentWorkspace, invocation, lifetime, teamClient } from "../context.ts";
import { EXIT, type JsonOption, print, printJson } from "../output.ts";
import { describePull, hasFailed } from "../pull-report.ts";
import { parseAgent } from "./setup.ts";

type Flags = JsonOption & Destination & Omit<PullOptions, "skills" | "views"> & { view?: string[] };

type Typed = SkillSpec & { plugin?: string };

/** Also takes a prompt's spelling, `$name@team@3`. */
function addSpec(text: string, earlier: Typed[] = []): Typed[] {
  const [, word = "", number, latest] = /^([^@]+)(?:@team)?(?:@v?([1-9]\d{0,8})|@(latest))?$/i.exec(text) ?? [];
  const name = RecordName.safeParse(foldName(word)).data;
  if (!name) throw new InvalidArgumentError("Write NAME, NAME@3 or NAME@latest.");
  return [
    ...earlier,
    { name, plugin: parseReference(word)?.plugin, version: number ? Number(number) : latest ? "latest" : undefined },
  ];
}

/** The lockfile has a record's own name, which for `plugin:skill` only the catalog knows. */
async function underOwnNames(typed: Typed[]): Promise<SkillSpec[]> {
  const catalog = typed.some(({ plugin }) => plugin) ? (await currentWorkspace()).catalog : undefined;
  return typed.map(({ name, plugin, version }) => {
    const meant = plugin && catalog ? resolve(catalog, { name, plugin, namespace: TEAM }) : undefined;
    return { name: meant?.outcome === "found" ? meant.record.name : name, version };
  });
}

async function run(typed: Typed[], { view: views, ...flags }: Flags, command: Command): Promise<void> {
  const skills = await underOwnNames(typed);
  if (flags.frozen && skills.length > 0) command.error("error: --frozen restores the lockfile, so it takes no names");
  if (flags.remove && skills.length === 0 && !views) command.error("error: give --remove a skill's name or --view");

  const { Team } = await import("../../catalog/team/team.ts");
  const { pull } = await import("../../manage/pull/pull.ts");
  const home = homeOf(invocation);
  const team = new Team(teamClient().login, home, lifetime, { countsUse: false });
  const reports: PullReport[] = [];
  for (const folder of skillsFoldersOf(invocation, flags)) {
    assertInProject(invocation, flags, folder);
    const report = await pull(team, home, folder, { ...flags, skills, views });
    // At once, since the next folder may fail.
    if (!flags.json) print(flags, report, describePull);
    reports.push(report);
  }
  if (flags.json) printJson(reports);
  if (reports.some(hasFailed)) process.exitCode = EXIT.failed;
}

export function addPull(program: Command): void {
  program
    .command("pull")
    .summary("copy team skills into an agent's skills folder, with a lockfile")
    .description(
      "Copy team skills into a skills folder, and record them in its sluice-lock.json. With no names, update what that records.",
    )
    .argument("[skills...]", "NAME follows new versions, NAME@3 pins one, and NAME@latest lifts a pin", addSpec)
    .option("--view <view>", "a View's skills, now and as it changes; repeatable", (text, earlier: string[] = []) => [
      ...earlier,
      foldName(text),
    ])
    .option("--agent <agent>", `${AGENTS.join(", ")}: .claude/skills for claude, else .agents/skills`, parseAgent)
    .option("--global", "your own skills folder, and not the project's")
    .addOption(new Option("--dir <folder>", "any other skills folder").conflicts(["agent", "global"]))
    .addOption(
      new Option("--frozen", "restore exactly what is locked, and leave the lockfile").conflicts(["view", "remove"]),
    )
    .option("--remove", "drop these skills or Views")
    .option("--force", "overwrite or delete local edits")
    .option("--allow-private", "copy private skills even where git would commit them")
    .option("--dry-run", "say what would change, and change nothing")
    .action(run);
}
