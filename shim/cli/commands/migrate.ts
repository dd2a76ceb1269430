import type { Command } from "commander";
import { type JsonOption, print } from "../output.ts";

export function addMigrate(program: Command): void {
  program
    .command("migrate")
    .summary("convert pi-context-broker's Bundles to Routers")
    .description(
      "Convert the Bundles in a catalog, a rule file or a stored session to Routers. Nothing is overwritten.",
    )
    .argument("<input>", "a .yml, .yaml, .json or .jsonl file")
    .argument("<output>", "a file that does not exist yet")
    .action(async (input: string, output: string, options: JsonOption) => {
      const { changed } = (await import("../../manage/migrate/migrate.ts")).migrate(input, output);
      print(options, { output, changed }, () => `Wrote ${output}${changed ? "." : ", which needed no change."}`);
    });
}
