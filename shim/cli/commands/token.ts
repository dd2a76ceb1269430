import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { ROLES, type Role } from "../../../shared/api/tokens.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { parseName, repeated, teamClient } from "../context.ts";
import { type JsonOption, print, printTable } from "../output.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const COLUMNS = {
  NAME: "name",
  ROLE: "role",
  HOLDER: "holder",
  CREATED: "createdAt",
  EXPIRES: "expiresAt",
  REVOKED: "revokedAt",
} as const;

function parseExpiry(text: string): string {
  const [, count, unit] = /^(\d{1,5})([smhdw])$/.exec(text.toLowerCase()) ?? [];
  if (unit) return new Date(Date.now() + Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString();
  if (z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success)
    return new Date(text).toISOString();
  throw new InvalidArgumentError("Give a time such as 12h, 90d or 4w, or a date such as 2030-01-31.");
}

export function addToken(program: Command): void {
  const token = program.command("token").description("create, list and revoke tokens (admin)");

  token
    .command("create")
    .description("create a token, which is shown only this once")
    .argument("<name>", "who or what will use it")
    .addOption(
      new Option(
        "--role <role>",
        "a reader uses skills, a contributor submits changes too, a maintainer decides about a team's, and an admin does all",
      )
        .choices(ROLES)
        .default("reader"),
    )
    .option("--team <team>", "a team that its holder joins, which is made if need be; repeatable", repeated(parseName))
    .addOption(new Option("--job", "it is for a program, which never counts as a second person").conflicts("for"))
    .option("--for <who>", "it is another token of this person or job")
    .option("--expires <when>", "such as 12h, 90d or 2030-01-31; by default, never", parseExpiry)
    .action(
      async (
        name: string,
        options: JsonOption & { role: Role; expires?: string; team?: string[]; job?: boolean; for?: string },
      ) => {
        const client = teamClient();
        const { role, expires: expiresAt, team: teams, for: account } = options;
        const kind = options.job ? "job" : undefined;
        print(options, await client.createToken({ name, role, expiresAt, teams, account, kind }), (created) => [
          `Created the ${created.role} token "${created.name}"${created.expiresAt ? `, good until ${created.expiresAt}` : ""}. It is not shown again:`,
          "",
          `  ${created.token}`,
          "",
          `Its owner runs \`sluice login ${client.login.url} --paste\` and pastes it.`,
        ]);
      },
    );

  token
    .command("list")
    .description("list tokens, without their secrets")
    .action(async (options: JsonOption) => {
      const { tokens } = await teamClient().listTokens();
      printTable(options, tokens, "There are no tokens yet. Make one with `sluice token create NAME`.", COLUMNS);
    });

  token
    .command("revoke")
    .description("revoke a token at once")
    .argument("<name>", "the token's name")
    .action(async (name: string, options: JsonOption) => {
      print(options, await teamClient().revokeToken(name), () => `Revoked the token "${name}".`);
    });
}
