import type { Command } from "commander";
import { whyOf } from "../../../shared/activation/requests.ts";
import { markedProse } from "../../../shared/marks.ts";
import { pickOf } from "../../../shared/selection/picks.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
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
    .action(async (words: string[], options: JsonOption) => {
      const { previewPrompt } = await import("../preview.ts");
      const planned = await previewPrompt(words.join(" "));
      for (const notice of planned.notices) warn(notice);
      const loaded = planned.loaded.map((one) => summarize(one.record, 1, whyOf(one)));
      const picks = planned.offers.map(({ item, score = 1, why }) => summarize(item, score, why));
      const rows = [
        ...loaded.map(({ name, source, why }) => [name, source, "loaded", why]),
        ...picks.map(({ name, source, score, why }) => [name, source, score.toFixed(2), why]),
      ];
      print(options, { loaded, picks }, () =>
        rows.length > 0
          ? table(["NAME", "SOURCE", "SCORE", "WHY"], rows)
          : "No skill fits, so none would be advertised.",
      );
    });
}
