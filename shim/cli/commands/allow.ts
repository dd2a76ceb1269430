import type { Command } from "commander";
import { allow, describeAsks } from "../../settings/consent.ts";
import { invocation, workspace } from "../context.ts";
import { confirm, type JsonOption, print } from "../output.ts";

export function addAllow(program: Command): void {
  program
    .command("allow")
    .description("show what this project wants to run, read or relax, and allow it")
    .option("--yes", "do not ask")
    .action(async (options: JsonOption & { yes?: boolean }) => {
      const { findAsks } = await import("../../pipeline/diagnostics/asks.ts");
      const asks = await findAsks(await workspace());
      const isAllowed = asks.length > 0 && (await confirm(describeAsks(asks), options));
      if (isAllowed) allow(invocation, asks);
      print(options, { allowed: isAllowed ? asks : [] }, () =>
        isAllowed ? "Allowed, until those settings or links change." : "Nothing was allowed.",
      );
    });
}
