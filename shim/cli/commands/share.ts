import type { Command } from "commander";
import { foldName } from "../../../shared/records/names.ts";
import { JSON_FLAG, teamClient, wholeNumber } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

export function addShare(program: Command): void {
  const share = program.command("share").description("create, list and revoke read-only links to Views (admin)");

  share
    .command("create")
    .description("make a link that lets anyone who has it download a View's skills")
    .argument("<view>", "the View's name", foldName)
    .option(...JSON_FLAG)
    .action(async (view: string, options: JsonOption) => {
      const client = teamClient();
      const { path, ...created } = await client.share(view);
      print(options, { ...created, url: client.login.url + path }, ({ id, url }) => [
        `Created link ${id} to the View "${view}". It is not shown again:`,
        "",
        `  DO_NOT_TRACK=1 npx skills add ${url}`,
        "",
        `Anyone who has it can read those skills, until \`sluice share revoke ${id}\`.`,
      ]);
    });

  share
    .command("list", { isDefault: true })
    .description("list links, without their keys")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => {
      const { shares } = await teamClient().listShares();
      const rows = shares.map(({ id, view, createdAt, createdBy, revokedAt }) => [
        id,
        view,
        createdAt,
        createdBy,
        revokedAt ?? "",
      ]);
      print(options, shares, () =>
        rows.length > 0 ? table(["ID", "VIEW", "CREATED", "BY", "REVOKED"], rows) : "Nothing is shared.",
      );
    });

  share
    .command("revoke")
    .description("end a link at once")
    .argument("<id>", "the link's id", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .option(...JSON_FLAG)
    .action(async (id: number, options: JsonOption) => {
      print(options, await teamClient().revokeShare(id), ({ view }) => `Revoked link ${id} to the View "${view}".`);
    });
}
