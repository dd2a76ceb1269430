import type { Command } from "commander";
import { allow, describeAsks } from "../../settings/consent.ts";
import { JSON_FLAG, surroundings, workspace } from "../context.ts";
import { confirm, type JsonOption, print } from "../output.ts";

export function addAllow(program: Command): void {
  program
    .command("allow")
    .description("let this project's settings run the programs and use the services that they name")
    .option("--yes", "do not ask")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption & { yes?: boolean }) => {
      const { asks } = (await workspace()).settings;
      const isAllowed = asks.length > 0 && (await confirm(describeAsks(asks), options));
      if (isAllowed) allow(surroundings, asks);
      print(options, { allowed: isAllowed ? asks : [] }, () =>
        isAllowed ? "Allowed, until those settings change." : "Nothing was allowed.",
      );
    });
}
