import type { Command } from "commander";
import { foldName } from "../../../shared/records/names.ts";
import { teamClient, wholeNumber } from "../context.ts";
import { type JsonOption, print, printTable } from "../output.ts";

export function addShare(program: Command): void {
  const share = program.command("share").description("create, list and revoke read-only links to Views (admin)");

  share
    .command("create")
    .description("make a link that lets anyone who has it download a View's skills")
    .argument("<view>", "the View's name", foldName)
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
    .action(async (options: JsonOption) => {
      const { shares } = await teamClient().listShares();
      const columns = { ID: "id", VIEW: "view", CREATED: "createdAt", BY: "createdBy", REVOKED: "revokedAt" } as const;
      printTable(options, shares, "Nothing is shared.", columns);
    });

  share
    .command("revoke")
    .description("end a link at once")
    .argument("<id>", "the link's id", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .action(async (id: number, options: JsonOption) => {
      print(options, await teamClient().revokeShare(id), ({ view }) => `Revoked link ${id} to the View "${view}".`);
    });
}
