import type { Command } from "commander";
import type { Standing } from "../../../shared/api/governance.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName } from "../../../shared/records/names.ts";
import { JSON_FLAG, teamClient, updateCache, wholeNumber } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

interface Target {
  name: string;
  version?: number;
}

/** `name`, or one version as `name@3` or `name@team@3`. */
function parseTarget(text: string): Target {
  const [, name = "", version] = /^(.*?)(?:@team)?(?:@v?(\d+))?$/s.exec(text)!;
  return { name: foldName(name), version: version ? wholeNumber(1, 1e9)(version) : undefined };
}

const whatIsLive = ({ name, version }: Standing): string =>
  version ? `Version ${version} of ${name} is live.` : `No version of ${name} is live.`;
const whatWas = ({ name, version }: Target): string => (version ? `version ${version} of ${name}` : name);

export function addGovernance(program: Command): void {
  type Options = JsonOption & { reason?: string; to?: number; version?: number };
  const VERSION_FLAG = ["--version <n>", "only this version", wholeNumber(1, 1e9)] as const;
  const changing = (name: string, summary: string, description: string) =>
    program
      .command(name)
      .summary(`${summary} (admin)`)
      .description(description)
      .argument("<name>", "the record's name, or name@3 for one version", parseTarget)
      .option("--reason <text>", "why, for the audit log and for those who are told")
      .option(...JSON_FLAG);
  const revoking =
    (verb: "revoke" | "unrevoke", done: string) =>
    async ({ name, ...target }: Target, options: Options) => {
      const { version = target.version, reason } = options;
      await show(
        options,
        await teamClient()[verb](name, { version, reason }),
        `${done} ${whatWas({ name, version })}.`,
      );
    };
  async function show(options: Options, standing: Standing, done: string): Promise<void> {
    await updateCache();
    print(options, standing, () => `${done} ${whatIsLive(standing)}`);
  }

  changing(
    "rollback",
    "go back to an earlier version",
    "Publish an earlier version's content as the next version. Running it again goes further back.",
  )
    .option("--to <version>", "the version to bring back, if not the last good one", wholeNumber(1, 1e9))
    .action(async ({ name, version }: Target, options: Options) => {
      const standing = await teamClient().rollback(name, { to: options.to ?? version, reason: options.reason });
      await show(options, standing, `Brought back the content of version ${standing.restores}.`);
    });

  changing(
    "revoke",
    "stop a record or one version from being used",
    "Stop serving a record or one version, pinned and cached copies included, and tell the sessions that hold it. " +
      "If the live version is revoked, the last good one takes its place.",
  )
    .option(...VERSION_FLAG)
    .action(revoking("revoke", "Revoked"));

  changing("unrevoke", "lift a revocation", "Lift the revocation of a record or of one version.")
    .option(...VERSION_FLAG)
    .action(revoking("unrevoke", "Lifted the revocation of"));

  program
    .command("remove")
    .summary("take a record out of the team catalog (admin)")
    .description("Take a record out of the team catalog. Its history stays, and publishing it again brings it back.")
    .argument("<name>", "the record's name", foldName)
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => {
      const { revision } = await teamClient().remove(name);
      await updateCache();
      print(options, { name, revision }, () => `Removed ${name}.`);
    });

  program
    .command("audit")
    .description("list changes, newest first (admin)")
    .argument("[target]", "only those of this record, View or token")
    .option("--actor <token>", "only those made with the token of this name")
    .option("--limit <n>", "how many to show", wholeNumber(1, LIMITS.pageRecords), 50)
    .option("--before <id>", "go on from this entry", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .option(...JSON_FLAG)
    .action(
      async (
        target: string | undefined,
        { json, ...query }: JsonOption & { actor?: string; limit: number; before?: number },
      ) => {
        const { entries, more } = await teamClient().audit({ target, ...query });
        const rows = entries.map(({ id, at, actor, action, target, detail }) => [
          id,
          at,
          actor,
          action,
          target,
          detail,
        ]);
        print({ json }, entries, () =>
          rows.length > 0 ? table(["ID", "WHEN", "WHO", "ACTION", "TARGET", "DETAIL"], rows) : "No change matches.",
        );
        if (more) console.error(`There are more. Add --before ${entries.at(-1)?.id}.`);
      },
    );
}
