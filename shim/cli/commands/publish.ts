import { posix } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { describeScope, type Scope } from "../../../shared/api/subscriptions.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { isUsableGlob } from "../../../shared/records/globs.ts";
import type { MirrorOptions, MirrorReport } from "../../manage/mirror/mirror.ts";
import type { Upstream } from "../../manage/mirror/upstream.ts";
import { lifetime, parseName, repeated, teamClient, updateCache, workspace } from "../context.ts";
import { confirm, EXIT, fail, type JsonOption, print, printTable } from "../output.ts";
import { withProgress } from "../progress.ts";
import { describeReport } from "../publish-report.ts";
import { type TesterOptions, testersIn, withTesterOptions } from "./trial.ts";

type Options = JsonOption &
  Scope &
  TesterOptions &
  Omit<MirrorOptions, "confirm" | "trial"> & {
    trial?: boolean;
    verbose?: boolean;
    yes?: boolean;
    public?: boolean;
    from?: string;
    as?: string;
  };

/** By what is published, the options that would do nothing for it. */
const NOT_FOR = {
  "a folder": ["as", "prune", "adopt", "prefix", "reset"],
  "a repository": ["includeIgnored", "trial"],
  "a source": ["path", "trial"],
};

function refuseOptions(command: Command, what: string, isIdle: (key: string) => boolean): void {
  const idle = command.options.find((one) => isIdle(one.attributeName()) && one.attributeName() in command.opts());
  const hint =
    idle?.long === "--prune" ? ". It prunes a named mirror; `sluice remove NAME` removes any other record" : "";
  if (idle) command.error(`error: ${idle.long} does not apply to ${what}${hint}`);
}

function parsePath(text: string): string {
  const path = posix.join(".", text.replaceAll("\\", "/")).replace(/\/$/, "");
  if (path.split("/")[0] === "..") throw new InvalidArgumentError("Give a folder inside the repository.");
  return path;
}

function addPattern(text: string, earlier: string[] = []): string[] {
  if (isUsableGlob(text) && !text.startsWith("!")) return [...earlier, text];
  throw new InvalidArgumentError("Give a folder, a glob or a record's name, with no ! in front.");
}

/** Those that say what is read and reported, which `sluice check` has too. */
export const withSurveyOptions = (command: Command) =>
  command
    .option("--allow-secrets", "allow even what looks like a real key")
    .option("--include-ignored", "take the files that git ignores too")
    .option("--path <folder>", "take only this subfolder", parsePath)
    .option("--exclude <pattern>", "leave out this folder, glob or name; repeatable", addPattern)
    .option(
      "--include <pattern>",
      "take this folder or glob, though it looks internal or like a fixture; repeatable",
      addPattern,
    )
    .option("--verbose", "list every record and warning");

const withCommonOptions = (command: Command) =>
  withSurveyOptions(command)
    .option("--dry-run", "show what would happen, and change nothing")
    .option("--owner <team>", "the team that is to own the records; by default, each keeps its owner", parseName)
    .addOption(new Option("--private", "only their team and admins see them").conflicts("public"))
    .option("--public", "everyone sees them, earlier versions included")
    .option("--prefix <name>", "for a mirror: publish this record as MIRROR-NAME; repeatable", repeated(parseName))
    .option("--reset", "for a mirror: forget the earlier --path, --exclude, --include and --prefix")
    .option("--force", "publish older content although that undoes a later change or a rollback")
    .option("--prune", "for a mirror: remove the records that are no longer upstream (admin)")
    .option("--adopt", "for a mirror: take over records of the same name that came from elsewhere")
    .option("--yes", "do not ask after a mirror's preview");

async function publish(what: string | Upstream, command: Command): Promise<void> {
  const { path, include, exclude, prefix, ...flags } = command.opts<Options>();
  const options = {
    ...flags,
    private: flags.public ? false : flags.private,
    scope: { path, include, exclude, prefix },
    trial: flags.trial ? testersIn(flags) : undefined,
  };
  if (!flags.trial && (flags.team || flags.person))
    command.error("error: --team and --person choose testers, and need --trial. --owner gives a record to a team");
  const { verbose = false, prune } = options;
  const kind = typeof what === "string" ? "a folder" : what.subscription.type === "git" ? "a repository" : "a source";
  refuseOptions(command, kind, (key) => NOT_FOR[kind].includes(key));
  const client = teamClient();
  function agrees(preview: MirrorReport) {
    const gone = prune ? preview.gone.length : 0;
    if (preview.new.length + preview.changed.length + preview.pending.length + gone === 0) return true;
    const summary = `${preview.new.length} new, ${preview.changed.length} changed and ${gone} to remove`;
    const details = describeReport(preview, verbose).slice(0, -1);
    return confirm([...details, `Preview of ${preview.subscription}: ${summary}.`].join("\n"), options);
  }
  const { publishTree } = await import("../../manage/publish/publish.ts");
  const report = await withProgress(async (onProgress) => {
    if (typeof what === "string") return publishTree(client, what, { ...options, onProgress });
    return (await import("../../manage/mirror/mirror.ts")).mirror(client, what, {
      ...options,
      onProgress,
      confirm: agrees,
    });
  });

  if (!report.dryRun && !report.error) await updateCache();
  print(options, report, () => describeReport(report, verbose));
  if (report.refused.length > 0) process.exitCode = EXIT.failed;
  if (report.error) fail(report.error);
}

async function sync(name: string | undefined, options: Options, command: Command): Promise<void> {
  if (!name) refuseOptions(command, "the list of mirrors", (key) => key !== "json");
  const { subscriptions } = await teamClient().subscriptions();
  if (!name) {
    return printTable(options, subscriptions, "Nothing is mirrored. See `sluice publish --help`.", {
      NAME: "name",
      RECORDS: "records",
      SYNCED: "syncedAt",
      FROM: ({ location, scope }) => `${location} ${describeScope(scope)}`,
    });
  }
  const subscription = subscriptions.find((one) => one.name === name);
  if (!subscription)
    throw new SluiceError("not_found", `No subscription is named "${name}". \`sluice sync\` lists them.`);
  const { upstreamOf } = await import("../../manage/mirror/find.ts");
  await publish(upstreamOf(subscription, await workspace(), lifetime), command);
}

export function addPublish(program: Command): void {
  const publishing = program
    .command("publish")
    .summary("publish record folders, or mirror a repository or a source")
    .description(
      "Publish every folder under <dir> that holds a SKILL.md, ROUTER.md or PROMPT.md, with all its files. Internal skills, fixtures and retired copies are left out and listed. " +
        "A record's maintainers and admins publish at once, and anyone else's change waits for their approval. Unchanged records are not uploaded. If any is refused, the rest still land and the exit code is 1. " +
        "A git URL or --from makes a mirror, which `sluice sync` brings up to date.",
    )
    .argument("[dir]", "a record's folder, a tree of them, or a git URL with an optional #branch, #tag or #commit")
    .option("--from <source>", "mirror the source with this id")
    .option("--as <name>", "the mirror's name, if not the repository's or the source's", parseName)
    .option("--trial", "submit it, and give it only to yourself, or to --team and --person, until it is promoted");
  withCommonOptions(withTesterOptions(publishing)).action(async (dir: string | undefined, options: Options) => {
    const { gitUpstream, isGitUrl } = await import("../../manage/mirror/git.ts");
    if (dir && !options.from) return publish(isGitUrl(dir) ? gitUpstream(dir, options.as, lifetime) : dir, publishing);
    if (dir || !options.from) return publishing.error("error: give either a folder or a git URL, or --from");
    const { upstreamFrom } = await import("../../manage/mirror/find.ts");
    await publish(upstreamFrom(options.from, options.as, await workspace()), publishing);
  });

  const syncing = program
    .command("sync")
    .description("bring a mirror up to date, or list the mirrors")
    .argument("[name]", "the subscription's name", parseName);
  withCommonOptions(syncing).action(sync);
}
