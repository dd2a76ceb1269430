import { Command, CommanderError } from "commander";
import { failureOf } from "../../shared/errors.ts";
import { readManifest } from "../lib/package.ts";
import { addAllow } from "./commands/allow.ts";
import { addAuthoring } from "./commands/author.ts";
import { addBackup } from "./commands/backup.ts";
import { addComplete } from "./commands/complete.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addFeedback } from "./commands/feedback.ts";
import { addGather } from "./commands/gather.ts";
import { addGovernance } from "./commands/govern.ts";
import { addHealth } from "./commands/health.ts";
import { addInspection } from "./commands/inspect.ts";
import { addJoin } from "./commands/join.ts";
import { addLogin } from "./commands/login.ts";
import { addMachines } from "./commands/machines.ts";
import { addMigrate } from "./commands/migrate.ts";
import { addNotion } from "./commands/notion.ts";
import { addPeople } from "./commands/people.ts";
import { addPublish } from "./commands/publish.ts";
import { addPull } from "./commands/pull.ts";
import { addRanking } from "./commands/rank.ts";
import { addRepos } from "./commands/repos.ts";
import { addReview } from "./commands/review.ts";
import { addSavings } from "./commands/savings.ts";
import { addServe } from "./commands/serve.ts";
import { addSetup } from "./commands/setup.ts";
import { addShare } from "./commands/share.ts";
import { addTeam } from "./commands/team.ts";
import { addToken } from "./commands/token.ts";
import { addTrial } from "./commands/trial.ts";
import { addUsage } from "./commands/usage.ts";
import { addView } from "./commands/view.ts";
import { EXIT, fail, printJson } from "./output.ts";

const FOOTER = `
Environment:
  SLUICE_URL, SLUICE_TOKEN  stand in for a saved login
  SLUICE_HOME               where the login, settings and cache live (~/.sluice)

Exit codes:
  0 done   1 failed, or a record was refused   2 wrong usage
  3 no login, or not allowed   4 the Worker is unreachable or failing`;

/** These print a file or a protocol's own JSON. Every other command takes `--json`. */
const RAW_OUTPUT = ["read", "complete"];

function addJsonFlag(command: Command): void {
  if (command.commands.length > 0) command.commands.forEach(addJsonFlag);
  else if (!RAW_OUTPUT.includes(command.name())) command.option("--json", "print JSON");
}

export async function main(argv: string[]): Promise<void> {
  // `| head` closes the pipe early. The command still does all its work, and exits as it would have.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", ({ code }: NodeJS.ErrnoException) => code === "EPIPE" || process.exit(EXIT.failed));
  // Exiting, unlike being killed, lets the programs that a command started be ended too.
  process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

  const program = new Command("sluice")
    .description("Publish a team's skills, and see what an agent would be given.")
    .version(readManifest().version)
    // Leaves `--version` after a command to that command.
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", FOOTER)
    .exitOverride();
  for (const add of [
    addServe,
    addJoin,
    addLogin,
    addSetup,
    addPull,
    addAuthoring,
    addPublish,
    addInspection,
    addRanking,
    addReview,
    addTrial,
    addGovernance,
    addUsage,
    addHealth,
    addSavings,
    addMachines,
    addFeedback,
    addView,
    addShare,
    addTeam,
    addRepos,
    addPeople,
    addToken,
    addBackup,
    addDoctor,
    addGather,
    addNotion,
    addAllow,
    addComplete,
    addMigrate,
  ])
    add(program);
  addJsonFlag(program);
  // bin/sluice.mjs runs these without coming here.
  program
    .command("hook")
    .description("answer one hook event of Claude Code, Codex or Gemini CLI from stdin")
    .option("--agent <agent>", "claude, codex or gemini")
    .option("--mcp", "the agent has `sluice mcp` too");
  program.command("mcp").description("serve the sidecar's and the skills' tools to an agent, over stdio");

  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
      return;
    }
    const failure = failureOf(error);
    if (argv.includes("--json")) printJson({ error: failure });
    fail(failure);
  }
}
