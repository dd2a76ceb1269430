import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { ROLES, type Role } from "../../../shared/api/tokens.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { JSON_FLAG, teamClient } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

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
      new Option("--role <role>", "a reader uses skills, a contributor publishes for review too, and an admin does all")
        .choices(ROLES)
        .default("reader"),
    )
    .option("--expires <when>", "such as 12h, 90d or 2030-01-31; by default, never", parseExpiry)
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption & { role: Role; expires?: string }) => {
      const client = teamClient();
      print(options, await client.createToken({ name, role: options.role, expiresAt: options.expires }), (created) => [
        `Created the ${created.role} token "${created.name}"${created.expiresAt ? `, good until ${created.expiresAt}` : ""}. It is not shown again:`,
        "",
        `  ${created.token}`,
        "",
        `Its owner runs \`sluice login ${client.login.url}\` and pastes it.`,
      ]);
    });

  token
    .command("list")
    .description("list tokens, without their secrets")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => {
      const { tokens } = await teamClient().listTokens();
      const rows = tokens.map(({ name, role, createdAt, expiresAt, revokedAt }) => [
        name,
        role,
        createdAt,
        expiresAt ?? "",
        revokedAt ?? "",
      ]);
      print(options, tokens, () =>
        rows.length > 0
          ? table(["NAME", "ROLE", "CREATED", "EXPIRES", "REVOKED"], rows)
          : "There are no tokens yet. Make one with `sluice token create NAME`.",
      );
    });

  token
    .command("revoke")
    .description("revoke a token at once")
    .argument("<name>", "the token's name")
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => {
      print(options, await teamClient().revokeToken(name), () => `Revoked the token "${name}".`);
    });
}
