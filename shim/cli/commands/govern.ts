import type { Command } from "commander";
import type { Action, AuditQuery, Change, Outcome } from "../../../shared/api/governance.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName } from "../../../shared/records/names.ts";
import { aftermath, forecast, subjectOf } from "../../../shared/records/outcome.ts";
import { teamClient, updateCache, wholeNumber } from "../context.ts";
import { confirm, EXIT, type JsonOption, print, printTable } from "../output.ts";

export interface Target {
  name: string;
  version?: number;
}

/** `name`, or one version as `name@3` or `name@team@3`. */
export function parseTarget(text: string): Target {
  const [, name = "", version] = /^(.*?)(?:@team)?(?:@v?(\d+))?$/s.exec(text)!;
  return { name: foldName(name), version: version ? wholeNumber(1, 1e9)(version) : undefined };
}

type Options = JsonOption & { yes?: boolean; reason?: string; to?: number; version?: number; review?: number };

const NAME = ["<name>", "the record's name, or name@3 for one version", parseTarget] as const;
const VERSION_FLAG = ["--version <n>", "only this version", wholeNumber(1, 1e9)] as const;

/** A version can follow the name or a flag. Neither wins over the other, since that would be a guess. */
function versionIn({ version }: Target, flagged: number | undefined, command: Command): number | undefined {
  if (version && flagged && version !== flagged)
    command.error(`error: give one version, not ${version} and ${flagged}`);
  return version ?? flagged;
}

/** Says what a change will do, and makes it unless someone at a terminal declines. */
async function carryOut(
  change: Change,
  options: Options,
  make: (preview: Outcome) => Promise<Outcome>,
  done: (outcome: Outcome) => string,
): Promise<void> {
  const preview = await teamClient().preview(change);
  if (!(await confirm(forecast(change.action, preview).join("\n"), { yes: options.yes || preview.isRepeat }))) {
    console.error("Nothing changed.");
    process.exitCode = EXIT.failed;
    return;
  }
  const outcome = await make(preview);
  await updateCache();
  print(options, outcome, () => `${outcome.isRepeat ? "Nothing changed." : done(outcome)} ${aftermath(outcome)}`);
  if (!options.json && (change.action === "rollback" || change.action === "revoke")) {
    const version = change.action === "rollback" ? outcome.version : change.version;
    console.error(`\`sluice machines ${change.name}${version ? `@${version}` : ""}\` shows who has taken it.`);
  }
}

const revoking =
  (action: "revoke" | "unrevoke", done: string) => (target: Target, options: Options, command: Command) => {
    const { name } = target;
    const version = versionIn(target, options.version, command);
    const make = () => teamClient()[action](name, { version, reason: options.reason });
    return carryOut({ action, name, version }, options, make, () => `${done} ${subjectOf(name, version)}.`);
  };

async function erase(target: Target | undefined, options: Options, command: Command): Promise<void> {
  const { review, reason } = options;
  if (review ? target : !target?.version) command.error("error: give NAME@VERSION, or else --review ID");
  const change: Change = review ? { action: "erase", review } : { action: "erase", ...target! };
  if (!options.yes && !(process.stdin.isTTY && process.stderr.isTTY)) {
    console.error(forecast("erase", await teamClient().preview(change)).join("\n"));
    command.error("error: an erasure cannot be undone, so nothing was erased; add --yes");
  }
  async function make(): Promise<Outcome> {
    const outcome = await (target
      ? teamClient().erase(target.name, { version: target.version, reason })
      : teamClient().eraseReview(review!, { reason }));
    console.error(
      "If it held a secret, replace the secret too. Earlier backups and copies outside Sluice still have it.",
    );
    return outcome;
  }
  const subject = target ? subjectOf(target.name, target.version) : `submission ${review}`;
  await carryOut(change, options, make, () => `Erased ${subject}.`);
}

export function addGovernance(program: Command): void {
  const changing = (action: Action, summary: string, description: string) =>
    program
      .command(action)
      .summary(`${summary} (${action === "erase" ? "admin" : "maintainer"})`)
      .description(`${description} It says first what will be live.`)
      .option("--reason <text>", "why, for the audit log and for those who are told")
      .option("-y, --yes", "go on without asking");

  changing(
    "rollback",
    "go back to an earlier version",
    "Publish an earlier version's content as the next version. Running it again goes further back.",
  )
    .argument(...NAME)
    .option("--to <version>", "the version to bring back, if not the last good one", wholeNumber(1, 1e9))
    .action((target: Target, options: Options, command: Command) =>
      carryOut(
        { action: "rollback", name: target.name, version: versionIn(target, options.to, command) },
        options,
        // Naming the version that was shown keeps two people from going back twice.
        ({ restores }) => teamClient().rollback(target.name, { to: restores, reason: options.reason }),
        ({ restores }) => `Brought back the content of version ${restores}.`,
      ),
    );

  changing(
    "revoke",
    "stop a record or one version from being used",
    "Stop serving a record or one version, pinned and cached copies included, and tell the sessions that hold it.",
  )
    .argument(...NAME)
    .option(...VERSION_FLAG)
    .action(revoking("revoke", "Revoked"));

  changing("unrevoke", "lift a revocation", "Lift the revocation of a whole name, or with name@3 that of one version.")
    .argument(...NAME)
    .option(...VERSION_FLAG)
    .action(revoking("unrevoke", "Lifted the revocation of"));

  changing(
    "remove",
    "take a record out of the team catalog",
    "Take a record out of the team catalog. Its history stays, and `sluice rollback --to` brings it back.",
  )
    .argument("<name>", "the record's name", parseTarget)
    .action(({ name, version }: Target, options: Options, command: Command) => {
      if (version)
        command.error(`error: a removal takes every version; for one, run \`sluice revoke ${name}@${version}\``);
      return carryOut(
        { action: "remove", name },
        options,
        () => teamClient().remove(name, { reason: options.reason }),
        () => `Removed ${name}.`,
      );
    });

  changing(
    "erase",
    "delete the files of a version or a submission for good",
    "Delete the files of a version or a submission from the Worker, from machines and from later backups, for good.",
  )
    .argument("[name@version]", "the version to erase", parseTarget)
    .option("--review <id>", "erase this submission", wholeNumber(1, 1e9))
    .action(erase);

  program
    .command("audit")
    .description("list changes, newest first (admin)")
    .argument("[target]", "only those of this record, View or token")
    .option("--actor <token>", "only those made with the token of this name")
    .option("--limit <n>", "how many to show", wholeNumber(1, LIMITS.pageRecords), 50)
    .option("--before <id>", "go on from this entry", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .action(async (target: string | undefined, { json, ...query }: JsonOption & Partial<AuditQuery>) => {
      const { entries, more } = await teamClient().audit({ target, ...query });
      const columns = {
        ID: "id",
        WHEN: "at",
        WHO: "actor",
        ACTION: "action",
        TARGET: "target",
        DETAIL: "detail",
      } as const;
      printTable({ json }, entries, "No change matches.", columns);
      if (more) console.error(`There are more. Add --before ${entries.at(-1)?.id}.`);
    });
}
