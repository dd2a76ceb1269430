import type { Command } from "commander";
import { SluiceError } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { MirrorOptions, MirrorReport } from "../../manage/mirror/mirror.ts";
import type { Upstream } from "../../manage/mirror/upstream.ts";
import { lifetime, teamClient, updateCache, workspace } from "../context.ts";
import { confirm, EXIT, fail, type JsonOption, print, printTable } from "../output.ts";
import { withProgress } from "../progress.ts";
import { describeReport } from "../publish-report.ts";

type Options = JsonOption &
  Omit<MirrorOptions, "confirm"> & { verbose?: boolean; yes?: boolean; from?: string; as?: string };

const withCommonOptions = (command: Command) =>
  command
    .option("--dry-run", "show what would happen, and change nothing")
    .option("--allow-secrets", "publish even what looks like a real key")
    .option("--include-ignored", "take the files that git ignores too")
    .option("--force", "publish older content although that undoes a later change or a rollback")
    .option("--prune", "for a mirror: remove the records that are no longer upstream (admin)")
    .option("--adopt", "for a mirror: take over records of the same name that came from elsewhere")
    .option("--yes", "for a mirror: do not ask after the preview")
    .option("--verbose", "list every record and warning");

async function publish(what: string | Upstream, options: Options): Promise<void> {
  const { verbose = false, prune } = options;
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

async function sync(name: string | undefined, options: Options): Promise<void> {
  const { subscriptions } = await teamClient().subscriptions();
  if (!name) {
    const columns = { NAME: "name", RECORDS: "records", SYNCED: "syncedAt", FROM: "location" } as const;
    return printTable(options, subscriptions, "Nothing is mirrored. See `sluice publish --help`.", columns);
  }
  const subscription = subscriptions.find((one) => one.name === name);
  if (!subscription)
    throw new SluiceError("not_found", `No subscription is named "${name}". \`sluice sync\` lists them.`);
  const { upstreamOf } = await import("../../manage/mirror/find.ts");
  await publish(upstreamOf(subscription, await workspace(), lifetime), options);
}

export function addPublish(program: Command): void {
  const publishing = program
    .command("publish")
    .summary("publish record folders, or mirror a repository or a source")
    .description(
      "Publish every folder under <dir> that holds a SKILL.md, ROUTER.md or PROMPT.md, with all its files. " +
        "A contributor's publish waits for an admin's approval. Unchanged records are not uploaded. If any is refused, the rest still land and the exit code is 1. " +
        "A git URL or --from makes a mirror, which `sluice sync` brings up to date.",
    )
    .argument("[dir]", "a record's folder, a tree of them, or a git URL with an optional #branch")
    .option("--from <source>", "mirror the source with this id")
    .option("--as <name>", "the mirror's name, if not the repository's or the source's", foldName);
  withCommonOptions(publishing).action(async (dir: string | undefined, options: Options) => {
    const { gitUpstream, isGitUrl } = await import("../../manage/mirror/git.ts");
    if (dir && !options.from) return publish(isGitUrl(dir) ? gitUpstream(dir, options.as, lifetime) : dir, options);
    if (dir || !options.from) return publishing.error("error: give either a folder or a git URL, or --from");
    const { upstreamFrom } = await import("../../manage/mirror/find.ts");
    await publish(upstreamFrom(options.from, options.as, await workspace()), options);
  });

  const syncing = program
    .command("sync")
    .description("bring a mirror up to date, or list the mirrors")
    .argument("[name]", "the subscription's name", foldName);
  withCommonOptions(syncing).action(sync);
}
