import type { Command } from "commander";
import type { Scope } from "../../../shared/api/subscriptions.ts";
import { plural } from "../../../shared/text.ts";
import type { CheckReport } from "../../manage/authoring/check.ts";
import { findLogin } from "../../settings/login.ts";
import { annotation } from "../annotations.ts";
import { invocation, parseName, teamClient } from "../context.ts";
import { EXIT, type JsonOption, paint, print, warn } from "../output.ts";
import { withProgress } from "../progress.ts";
import { describeFinding, describeWarnings, some } from "../publish-report.ts";
import { withSurveyOptions } from "./publish.ts";

type Flag = "strict" | "github" | "verbose" | "allowSecrets" | "includeIgnored";
type Options = JsonOption & Scope & Partial<Record<Flag, boolean>>;

function summaryOf({ records, refused, warnings, prompts, team }: CheckReport): string {
  const passed = prompts.filter(({ passes }) => passes).length;
  const listed = prompts.filter(({ needsListing }) => needsListing).length;
  const counts = `${plural(records.length, "record")} checked, ${refused.length} refused, ${plural(warnings.length, "warning")}.`;
  const tried =
    prompts.length > 0
      ? `${passed} of ${plural(prompts.length, "prompt")} passed${listed > 0 ? `, ${listed} only by being listed` : ""}.`
      : "No prompt was tried; list some under `examples`.";
  return `${counts} ${tried} The team's catalog was ${team.isTried ? "" : "not "}compared.`;
}

const forTerminal = ({ refused, warnings, notes }: CheckReport, verbose: boolean): string[] => [
  ...some(notes.map(describeFinding(paint("dim", "note   "))), "note", verbose),
  ...describeWarnings(warnings, verbose),
  ...refused.map(describeFinding(paint("red", "refused"))),
];

const forGitHub = ({ refused, warnings, notes }: CheckReport): string[] => [
  ...refused.map((one) => annotation("error", one)),
  ...warnings.map((one) => annotation("warning", one)),
  ...notes.map((one) => annotation("notice", one)),
];

async function check(dir: string, options: Options): Promise<void> {
  const { path, include, exclude, strict, verbose = false, json } = options;
  const { checkTree } = await import("../../manage/authoring/check.ts");
  const connect = () => findLogin(invocation) && teamClient();
  const report = await withProgress((onProgress) =>
    checkTree(dir, { ...options, scope: { path, include, exclude }, connect, onProgress }),
  );
  const isGitHub = !json && (options.github ?? invocation.env.GITHUB_ACTIONS === "true");
  if (report.team.error) {
    const message = `The team's catalog was not compared. ${report.team.error.message}`;
    if (isGitHub) console.log(annotation("warning", { message }));
    else warn(message);
  }
  // An outage ends by itself, but a job whose token has expired would never compare with the team again.
  const hasWarnings = report.warnings.length > 0 || report.team.error?.code === "unauthorized";
  const ok = report.refused.length === 0 && !(strict && hasWarnings);
  print(options, { ok, ...report }, () => [
    ...(isGitHub ? forGitHub(report) : forTerminal(report, verbose)),
    summaryOf(report),
  ]);
  if (!ok) process.exitCode = EXIT.failed;
}

export function addAuthoring(program: Command): void {
  program
    .command("new")
    .description("start a skill, with prompts that should and should not get it")
    .argument("<name>", "the skill's name", parseName)
    .option("--dir <folder>", "where to make its folder", ".")
    .action(async (name: string, options: JsonOption & { dir: string }) => {
      const path = (await import("../../manage/authoring/new.ts")).newSkill(name, options.dir);
      print(options, { name, path }, () => `Wrote ${path}. Fill it in, then run \`sluice check\` on its folder.`);
    });

  const checking = program
    .command("check")
    .summary("check skills before a publish, and try their own prompts")
    .description(
      "Run every check of a publish on the records under [dir], and try each skill's `examples` and `negative_examples` through the selector. " +
        "It needs no login. With one, it compares them with the team's catalog too. The exit code is 1 if a publish would refuse any.",
    )
    .argument("[dir]", "a record's folder, or a tree of them", ".")
    .option("--strict", "fail on warnings too")
    .option("--github", "print GitHub's annotations, as is the default in GitHub Actions");
  withSurveyOptions(checking).action(check);
}
