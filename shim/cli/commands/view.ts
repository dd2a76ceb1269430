import type { Command } from "commander";
import { type TeamView, typedTerms } from "../../../shared/api/views.ts";
import { foldName } from "../../../shared/records/names.ts";
import { linkForecast } from "../../../shared/records/outcome.ts";
import { teamClient, updateCache } from "../context.ts";
import { confirm, EXIT, type JsonOption, printTable, warn } from "../output.ts";

type SetOptions = JsonOption & { tag?: string[]; name?: string[]; default?: boolean; yes?: boolean };

const show = (options: JsonOption, { views }: { views: TeamView[] }): void =>
  printTable(options, views, "There are no Views. Make one with `sluice view set`.", {
    VIEW: "name",
    DEFAULT: ({ isDefault }) => (isDefault ? "yes" : ""),
    TAGS: (view) => typedTerms(view).tags.join(", "),
    NAMES: (view) => typedTerms(view).names.join(", "),
  });

export function addView(program: Command): void {
  const view = program.command("view").description("list or change the filters that narrow what is advertised");

  view
    .command("list", { isDefault: true })
    .description("list the team's Views")
    .action(async (options: JsonOption) => show(options, await teamClient().listViews()));

  view
    .command("set")
    .description("create or replace a View of the records that have any of the tags or names (admin)")
    .argument("<view>", "its name", foldName)
    .option("--tag <tags...>", "tags from the records' front matter")
    .option(
      "--name <names...>",
      "record names; in quotes, * stands for anything, and ! before a name or tag leaves it out",
    )
    .option("--default", "make it hold for everyone who chooses no other")
    .option("-y, --yes", "go on without asking, even if that changes what a shared link serves")
    .action(async (name: string, options: SetOptions, command: Command) => {
      if (!options.tag && !options.name) command.error("error: give --tag or --name, or the View would hold nothing");
      const request = { tags: options.tag ?? [], names: options.name ?? [], isDefault: options.default ?? false };
      const preview = await teamClient().previewView(name, request);
      for (const warning of preview.warnings) warn(warning);
      if (preview.links.length > 0 && !(await confirm(linkForecast(preview), options))) {
        process.exitCode = EXIT.failed;
        return;
      }
      show(options, await teamClient().saveView(name, request));
      await updateCache();
    });

  view
    .command("remove")
    .description("remove a View (admin)")
    .argument("<view>", "its name", foldName)
    .action(async (name: string, options: JsonOption) => {
      show(options, await teamClient().removeView(name));
      await updateCache();
    });
}
