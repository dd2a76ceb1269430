import { expect } from "vitest";
import { asksForSummary, countIn, FULL_CONTEXT, inEveryClient, offersIn, useTeam } from "./support/scenes.ts";

const { joined } = useTeam();

const SUMMARY = "The work so far, in short.";

async function play(client) {
  const machine = await joined(client, { commands: ["seq"] });
  const aside = (request) => (asksForSummary(request) ? { text: `<summary>${SUMMARY}</summary>` } : undefined);
  // Gemini CLI keeps the last 30% of a conversation as it is, and cuts only before a prompt.
  const earlier = await machine.ask("Start with $runbook and $kafka.", [client.shell("seq 70001 70200")]);
  const filling = await machine.ask(
    "$deploy and $kafka, and speed up the slow Postgres queries",
    [
      client.shell("seq 1 2"),
      client.shell("seq 1 3"),
      { ...client.shell("seq 1 4"), tokens: FULL_CONTEXT },
      client.shell("seq 1 5"),
    ],
    { resume: true, aside },
  );
  const later = await machine.ask("Back to $runbook.", [], { resume: true });
  return {
    earlier: earlier.requests[0],
    before: filling.requests[0],
    after: filling.requests.at(-2),
    next: filling.requests.at(-1),
    later: later.requests[0],
  };
}

inEveryClient(play, [
  {
    name: "after a compaction in mid-run, the model has the run's skill and its offer",
    check({ before, after }) {
      expect([countIn(before, "70100"), countIn(after, "70100"), countIn(after, SUMMARY)]).toEqual([1, 0, 1]);
      expect(countIn(after, "The body of deploy.")).toBe(1);
      expect(Object.keys(offersIn(after))).toContain("postgres");
    },
  },
  {
    name: "a skill that the run named and an earlier prompt had brought is back by the next tool call",
    check: ({ before, next }) =>
      expect([before, next].map((request) => countIn(request, "The body of kafka."))).toEqual([1, 1]),
  },
  {
    name: "a skill that a compaction dropped loads again when it is named",
    check({ earlier, after, later }) {
      expect([earlier, after, later].map((request) => countIn(request, "The body of runbook."))).toEqual([1, 0, 1]);
    },
  },
]);
