import { type Command, Option } from "commander";
import { ROLES, type Role } from "../../../shared/api/tokens.ts";
import { JSON_FLAG, teamClient } from "../context.ts";
import { type JsonOption, print, table } from "../output.ts";

export function addToken(program: Command): void {
  const token = program.command("token").description("create, list and revoke tokens (admin)");

  token
    .command("create")
    .description("create a token, which is shown only this once")
    .argument("<name>", "who or what will use it")
    .addOption(
      new Option("--role <role>", "a reader uses skills, a contributor publishes too, and an admin does all")
        .choices(ROLES)
        .default("reader"),
    )
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption & { role: Role }) => {
      const client = teamClient();
      print(options, await client.createToken({ name, role: options.role }), (created) => [
        `Created the ${created.role} token "${created.name}". It is not shown again:`,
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
      const rows = tokens.map(({ name, role, createdAt, revokedAt }) => [name, role, createdAt, revokedAt ?? ""]);
      print(options, tokens, () =>
        rows.length > 0
          ? table(["NAME", "ROLE", "CREATED", "REVOKED"], rows)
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
