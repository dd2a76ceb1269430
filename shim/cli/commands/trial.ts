import type { Command } from "commander";
import { describeTesters, describeTrial, isRunning, type Testers } from "../../../shared/api/trials.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { markedLine } from "../../../shared/marks.ts";
import { parseName, repeated, teamClient, updateCache } from "../context.ts";
import { type JsonOption, print, printTable } from "../output.ts";
import { describeTrialOf } from "../review-report.ts";
import { allReviews, deciding, reviewFor } from "./review.ts";

export interface TesterOptions {
  team?: string[];
  person?: string[];
}

export const withTesterOptions = (command: Command): Command =>
  command
    .option("--team <team>", "give the trial to this team; repeatable (maintainer)", repeated(parseName))
    .option("--person <name>", "give the trial to this person or job; repeatable (maintainer)", repeated(String));

export const testersIn = ({ team = [], person = [] }: TesterOptions): Testers => ({ teams: team, people: person });

/** Several submissions of a name may wait, of which one is on trial. */
async function trialFor(word: string): Promise<number> {
  const { id, name, trial } = await reviewFor(word, (one) => isRunning(one.trial));
  if (isRunning(trial)) return id;
  throw new SluiceError("not_found", `Review ${id} of ${name} is not on trial. See \`sluice trial list\`.`);
}

export function addTrial(program: Command): void {
  const trial = program
    .command("trial")
    .description("give a waiting submission to its author or to chosen testers first");
  const about = (name: string, description: string) =>
    trial.command(name).description(description).argument("<review>", "its id, or the record's name");

  trial
    .command("list", { isDefault: true })
    .description("list the trials of your submissions, and of those that you decide")
    .action(async (options: JsonOption) => {
      const running = (await allReviews({})).flatMap(({ id, name, trial }) =>
        isRunning(trial) ? { review: id, name, ...trial } : [],
      );
      printTable(options, running, "None is running. `sluice list` marks those that you have as a tester.", {
        REVIEW: "review",
        NAME: "name",
        VERSION: "version",
        SINCE: "startedAt",
        TESTERS: describeTesters,
      });
    });

  withTesterOptions(about("start", "start a trial, or replace its testers; with none named, try it yourself")).action(
    async (word: string, options: JsonOption & TesterOptions) => {
      const review = await teamClient().startTrial((await reviewFor(word)).id, testersIn(options));
      await updateCache();
      print(options, review, ({ id, name, trial }) => markedLine(`Review ${id} of ${name}. ${describeTrial(trial!)}`));
    },
  );

  about("show", "compare a trial's use with the live version's").action(async (word: string, options: JsonOption) => {
    const { id, name, trial, comparison } = await teamClient().review(await trialFor(word));
    print(options, { review: id, name, ...trial, comparison }, () => describeTrialOf({ trial, comparison }));
  });

  about("promote", "approve it, so that everyone gets it (maintainer)")
    .option("--reason <text>", "a note for the author and the audit log")
    .option("--force", "even if the record has changed since it was submitted")
    .option("--yes", "do not ask after the preview")
    .action(async (word: string, options: JsonOption, command: Command) =>
      deciding("approve")([String(await trialFor(word))], options, command),
    );

  about("withdraw", "take it back from its testers; the submission goes on waiting").action(
    async (word: string, options: JsonOption) => {
      const review = await teamClient().stopTrial(await trialFor(word));
      await updateCache();
      print(options, review, ({ id, name }) => `Withdrew the trial of ${name}. Review ${id} is still waiting.`);
    },
  );
}
