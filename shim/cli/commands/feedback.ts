import type { Command } from "commander";
import { describeSent, type Feedback, type FeedbackList, MARKS, recipientsOf } from "../../../shared/api/feedback.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { markedLine } from "../../../shared/marks.ts";
import { sendFeedback } from "../../manage/feedback.ts";
import { parseName, teamClient, wholeNumber } from "../context.ts";
import { type JsonOption, paint, print } from "../output.ts";

/** A note is indented, so that no line of it can pass for another entry. */
function linesOf(item: Feedback): string[] {
  const { id, kind, name, version, note, sentAt, sentBy, doneBy } = item;
  const subject = [kind, name, version && `v${version}`].filter(Boolean).join(" ");
  const facts = `${sentAt.slice(0, 10)} from ${sentBy}, to ${recipientsOf(item)}${doneBy ? `; done by ${doneBy}` : ""}`;
  const quoted = note ? note.split(/\r?\n/).map((line) => `  > ${markedLine(line)}`) : [];
  return [`${id}  ${paint("bold", subject)}  ${facts}`, ...quoted];
}

function describe({ feedback, total }: FeedbackList, all = false): string[] {
  if (total === 0) return [all ? "There is no feedback for you or from you." : "No feedback is waiting."];
  const rest = total > feedback.length ? ` These are the newest ${feedback.length}; --limit shows more.` : "";
  const count = all ? `${total} in all.` : `${total} waiting. An owner closes one with \`sluice feedback done ID\`.`;
  return [...feedback.flatMap(linesOf), "", count + rest];
}

export function addFeedback(program: Command): void {
  const feedback = program.command("feedback").description("tell a skill's owners how it went, or ask for a new one");

  for (const kind of MARKS) {
    feedback
      .command(kind)
      .description(`tell its owners that a skill was ${kind}`)
      .argument("<name>", "the team's skill")
      .argument("[note...]", "what happened")
      .action(async (name: string, words: string[], options: JsonOption) =>
        print(options, await sendFeedback(teamClient(), { kind, name, words }), describeSent),
      );
  }

  feedback
    .command("request")
    .description("ask for a skill that is missing")
    .argument("<note...>", "what it should do")
    .option("--team <team>", "ask this team's maintainers, and not the admins")
    .action(async (words: string[], options: JsonOption & { team?: string }) =>
      print(options, await sendFeedback(teamClient(), { kind: "request", team: options.team, words }), describeSent),
    );

  feedback
    .command("list", { isDefault: true })
    .description("list the feedback that waits for you, and your own")
    .argument("[name]", "only that on this record", parseName)
    .option("--all", "with what is done")
    .option("--limit <n>", "how many to show", wholeNumber(1, LIMITS.pageRecords), 50)
    .action(async (name: string | undefined, options: JsonOption & { all?: boolean; limit: number }) => {
      const list = await teamClient().feedback({ name, state: options.all ? "all" : "waiting", limit: options.limit });
      print(options, list, () => describe(list, options.all));
    });

  feedback
    .command("done")
    .description("mark feedback as dealt with (maintainer)")
    .argument("<id...>", "as the list shows it")
    .action(async (ids: string[], options: JsonOption) => {
      const done: Feedback[] = [];
      for (const id of ids) done.push(await teamClient().markFeedbackDone(id));
      print(options, done, () => done.flatMap(linesOf));
    });
}
