import { type Command, Option } from "commander";
import { SluiceError } from "../../../shared/errors.ts";
import { plural } from "../../../shared/text.ts";
import { workspace } from "../context.ts";
import { confirm, type JsonOption, print, warn } from "../output.ts";

interface PushOptions extends JsonOption {
  source?: string;
  page?: string;
  create?: boolean;
  dryRun?: boolean;
  includeIgnored?: boolean;
  yes?: boolean;
}

async function push(dir: string, options: PushOptions, command: Command): Promise<void> {
  if (!options.page && !options.create)
    command.error("error: give --create for a new page, or --page with the one to replace");
  const { planPush } = await import("../../manage/publish/push.ts");
  const { preview, apply } = await planPush(dir, options, await workspace());
  const { action, name, source, page, files, differs, dropped, leftOut } = preview;
  for (const line of leftOut) warn(line);
  const plan = [
    action === "create" ? `Create ${name}` : `Replace the page ${page} with ${name}`,
    `in ${source}, with ${plural(files.length, "file")}.`,
    differs ? `It differs in: ${differs.join(", ") || "nothing, but perhaps the files' content"}.` : [],
    dropped.length > 0 ? `Notion has no place for: ${dropped.join(", ")}.` : [],
  ]
    .flat()
    .join(" ");
  if (options.dryRun) return print(options, preview, () => `${plan} This was a dry run: nothing was written.`);
  if (!(await confirm(plan, options))) throw new SluiceError("conflict", "Nothing was written.");
  const written = await apply();
  print(
    options,
    { ...preview, ...written },
    () => `Wrote ${written.url ?? written.page}, and read it back. It is $${name}@${source}.`,
  );
}

export function addNotion(program: Command): void {
  program
    .command("notion")
    .description("write skills to a Notion source")
    .command("push")
    .description("create or replace one Notion page from a record's folder, and read it back")
    .argument("<dir>", "the record's folder")
    .addOption(new Option("--create", "make a new page").conflicts("page"))
    .option("--page <id>", "replace this page, by its id or URL")
    .option("--source <id>", "which Notion source, if there are several")
    .option("--include-ignored", "take the files that git ignores too")
    .option("--dry-run", "show what would happen, and write nothing")
    .option("--yes", "do not ask")
    .action(push);
}
