import { afterAll, beforeAll, describe, test } from "vitest";
import { fillerSkills, skill } from "../../support/files.ts";
import { startTeam } from "../../support/team.ts";
import { CLIENTS } from "./clients.ts";
import { newMachine } from "./machine.ts";

const SKILLS = {
  ...fillerSkills(30),
  "deploy/SKILL.md": skill("deploy", "Ship a release."),
  "runbook/SKILL.md": skill("runbook", "Follow the runbook."),
  "incident/SKILL.md": skill("incident", "Lead it.\nautoload: {enabled: true, rules: [{match: {regex: 'SEV[12]'}}]}"),
  "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  "postgres/references/indexes.md": "Prefer a partial index.\n",
  "house-rules/SKILL.md": skill("house-rules", "How we do it.\npaths: ['**/*.widget']"),
  "helm/SKILL.md": skill("helm", "Write Helm charts."),
  "kafka/SKILL.md": skill("kafka", "Find Kafka consumer lag."),
  "newsletter/SKILL.md": skill("newsletter", "Draft a newsletter."),
};

/** Starts a Worker for the file's tests. Gives it, and a way to get a machine whose user has joined it as a reader. */
export function useTeam() {
  const team = {};
  beforeAll(async () => {
    Object.assign(team, await startTeam());
    await team.publish(SKILLS);
  });
  afterAll(() => team.stop());

  async function joined(client, { url = team.url, ...options } = {}) {
    const machine = newMachine(client, options);
    const token = await team.token(`reader-${crypto.randomUUID()}`);
    await machine.sluice("join", url, "--token", token);
    return { ...machine, token };
  }
  return { team, joined };
}

/**
 * Starting a client takes seconds, so `play(client)` runs once for each, and every scene checks a part of what it gives.
 * A scene that `needs` what the client cannot do is skipped, with the reason.
 */
export function inEveryClient(play, scenes) {
  describe.concurrent.each(Object.values(CLIENTS).map((client) => [client.title, client]))("%s", (_, client) => {
    let played;
    beforeAll(async () => {
      played = await play(client);
    });
    for (const { name, needs, check } of scenes) {
      const limit = client.cannot[needs];
      if (limit) test.skip(`${name} (${limit})`);
      else test(name, () => check(played, client));
    }
  });
}

export const FULL_CONTEXT = 990_000;

/** Only Claude Code leaves its tools in a request for a summary. */
export const asksForSummary = ({ tools, prompts }) =>
  tools.length === 0 || prompts.at(-1).includes("Respond with TEXT ONLY");

export const countIn = ({ text }, needle) => text.split(needle).length - 1;

// Gemini CLI escapes the angle brackets in what a hook adds.
const listsIn = ({ text }) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">");

/** The location of each skill that has a full offer, by its name. */
export const offersIn = (request) =>
  Object.fromEntries(
    [...listsIn(request).matchAll(/<skill name="([^"]+)" location="([^"]+)"/g)].map((match) => match.slice(1)),
  );

/** The skills that are offered by name alone. */
export const namesIn = (request) =>
  [...listsIn(request).matchAll(/<also>([^<]+)<\/also>/g)].flatMap(([, names]) => names.split(", "));
