import { resolve } from "node:path";
import type { Command } from "commander";
import { whyOf } from "../../../shared/activation/requests.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { markedProse } from "../../../shared/marks.ts";
import { pickOf } from "../../../shared/selection/picks.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { statOf } from "../../lib/files.ts";
import { currentWorkspace, wholeNumber } from "../context.ts";
import { type JsonOption, print, table, warn } from "../output.ts";

const summarize = ({ name, kind, description, source }: CatalogRecord, score: number, why: string) => ({
  name,
  kind,
  source: source.id,
  description,
  score,
  why,
});

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

interface PickOptions {
  after?: string[];
  touched?: string[];
  project?: string;
}

export function addRanking(program: Command): void {
  program
    .command("search")
    .description("find records by keyword, in the team catalog and your own folders")
    .argument("<words...>", "what to look for")
    .option("--limit <n>", "how many to show", wholeNumber(1, 1000), 20)
    .action(async (words: string[], options: JsonOption & { limit: number }) => {
      const { catalog } = await currentWorkspace();
      const matches = catalog.search(words.join(" "), options.limit, () => true);
      const found = matches.map(pickOf).map(({ item, score, why }) => summarize(item, score, why));
      const rows = found.map(({ name, source, description }) => [name, source, markedProse(description)]);
      print(options, found, () =>
        rows.length > 0 ? table(["NAME", "SOURCE", "DESCRIPTION"], rows) : "Nothing matches.",
      );
    });

  program
    .command("pick")
    .summary("show what an agent would be given for a prompt, and why")
    .description(
      "Show what an agent would be given for a prompt, and why. Unless you have chosen a decision model, the prompt stays on this machine.",
    )
    .argument("<prompt...>", "the prompt; put it in single quotes if it has a $name")
    .option("--after <prompt>", "an earlier prompt of the conversation; repeat it for more, oldest first", collect)
    .option("--touched <file>", "a file that the agent has read or changed; repeat it for more", collect)
    .option("--project <dir>", "the project whose languages and dependencies count (default: this folder)")
    .action(async (words: string[], options: JsonOption & PickOptions) => {
      const { after = [], touched = [], project } = options;
      if (project !== undefined && !statOf(project)?.isDirectory())
        throw new SluiceError("invalid_request", `${project} is no folder. Give --project the project's folder.`);
      const { previewPrompt } = await import("../preview.ts");
      const recent = { prompts: after, files: touched.map((file) => resolve(file)) };
      const planned = await previewPrompt(await currentWorkspace(), words.join(" "), recent, project);
      for (const notice of planned.notices) warn(notice);
      const loaded = planned.loaded.map((one) => summarize(one.record, 1, whyOf(one)));
      const inTier = (isNameOnly: boolean) =>
        planned.offers
          .filter(({ nameOnly = false }) => nameOnly === isNameOnly)
          .map(({ item, score = 1, why }) => summarize(item, score, why));
      const [picks, named] = [inTier(false), inTier(true)];
      const rows = [
        ...loaded.map(({ name, source, why }) => [name, source, "loaded", "", why]),
        ...picks.map(({ name, source, score, why }) => [name, source, "in full", score.toFixed(2), why]),
        ...named.map(({ name, source, score, why }) => [name, source, "by name", score.toFixed(2), why]),
      ];
      print(options, { loaded, picks, named }, () =>
        rows.length > 0
          ? table(["NAME", "SOURCE", "GIVEN", "PROBABILITY", "WHY"], rows)
          : "No skill fits, so none would be advertised.",
      );
    });
}
