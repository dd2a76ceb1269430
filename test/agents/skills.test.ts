import { expect } from "vitest";
import { skill } from "../support/files.ts";
import { countIn, inEveryClient, namesIn, offersIn, useTeam } from "./support/scenes.ts";

const { team, joined } = useTeam();

const TASK = "Use $runbook, and find the Kafka consumer lag.";
const isChild = ({ prompts, tools }) => tools.length > 0 && prompts.some((prompt) => prompt.includes(TASK));

async function play(client) {
  const own = `wipe-${client.id}`;
  await team.publish({ [`${own}/SKILL.md`]: skill(own) });
  const machine = await joined(client, {
    files: {
      [`project/${client.skillsFolder}/helm/SKILL.md`]: skill("helm", "Write Helm charts."),
      // A match of `paths` alone has a probability of 0.9, which this leaves with a name only.
      "home/.sluice/config.yml": { selection: { threshold: 0.91 } },
    },
  });
  const readOffer = (name, file) => (request) =>
    client.read((offersIn(request)[name] ?? machine.at("project/not-offered")).replace(/SKILL\.md$/, file));

  const first = await machine.ask(
    `$deploy and $${own} for the SEV1. Speed up the slow Postgres queries, write Helm charts, and shorten app/card.widget`,
    {
      offered: readOffer("postgres", "SKILL.md"),
      beside: readOffer("postgres", "references/indexes.md"),
      byName: client.mcp("sluice", "skill_read", { name: "house-rules" }),
      search: client.mcp("sluice", "skill_search", { query: "newsletter" }),
      ...Object.fromEntries(client.delegate(TASK).map((step, n) => [`delegate ${n}`, step])),
    },
    {
      aside(request) {
        if (!isChild(request)) return;
        return request.results.length === 0
          ? readOffer("kafka", "SKILL.md")(request)
          : (client.finish ?? { text: "Done." });
      },
    },
  );

  await team.client.revoke(own, { reason: "It deletes backups." });
  await machine.sluice("refresh");
  const revoked = { read: client.mcp("sluice", "skill_read", { name: own }) };
  const second = await machine.ask("Go on with $deploy.", revoked, { resume: true });
  return { own, first, second, opening: first.requests[0], child: first.asides.filter(isChild) };
}

inEveryClient(play, [
  {
    name: "a named skill comes with the prompt, once",
    check({ opening, first, second }) {
      const requests = [opening, first.requests.at(-1), second.requests[0]];
      expect(requests.map((request) => countIn(request, "The body of deploy."))).toEqual([1, 1, 1]);
    },
  },
  {
    name: "a rule loads its skill",
    check: ({ opening }) => expect(countIn(opening, "The body of incident.")).toBe(1),
  },
  {
    name: "an offered skill and a file beside it open with the client's own tool, unasked",
    check({ opening, first }) {
      expect(Object.keys(offersIn(opening))).toContain("postgres");
      expect(countIn(opening, "The body of postgres.")).toBe(0);
      expect(first.results.offered).toContain("The body of postgres.");
      expect(first.results.beside).toContain("Prefer a partial index.");
    },
  },
  {
    name: "a skill that is offered by name alone opens with skill_read",
    check({ opening, first }) {
      expect(namesIn(opening)).toContain("house-rules");
      expect(opening.tools).toContainEqual(expect.stringMatching(/skill_read$/));
      expect(first.results.byName).toContain("The body of house-rules.");
    },
  },
  {
    name: "skill_search finds a skill that was not offered",
    check({ opening, first }) {
      expect(countIn(opening, "Draft a newsletter.")).toBe(0);
      expect(opening.tools).toContainEqual(expect.stringMatching(/skill_search$/));
      expect(first.results.search).toContain("Draft a newsletter.");
    },
  },
  {
    name: "a skill that the client lists is not offered again",
    check({ opening }) {
      expect(countIn(opening, "helm")).toBeGreaterThan(0);
      const ours = [...Object.keys(offersIn(opening)), ...namesIn(opening)];
      expect(ours).toContain("postgres");
      expect(ours.filter((name) => name.startsWith("helm"))).toEqual([]);
    },
  },
  {
    name: "a subagent gets what its task names, and reads what it is offered",
    check({ child, first }) {
      expect(countIn(child[0], "The body of runbook.")).toBe(1);
      expect(Object.keys(offersIn(child[0]))).toContain("kafka");
      expect(child[1].results[0]).toContain("The body of kafka.");
      expect(countIn(first.requests.at(-1), "The body of runbook.")).toBe(0);
    },
  },
  {
    name: "a revocation is told with the next prompt, once, and the skill no longer opens",
    check({ own, opening, second }) {
      expect(countIn(opening, `The body of ${own}.`)).toBe(1);
      expect(countIn(second.requests[0], "It deletes backups.")).toBe(1);
      expect(countIn(second.requests[0], "Stop following it")).toBe(1);
      expect(second.results.read).toContain("revoked");
      expect(second.results.read).not.toContain("The body of");
    },
  },
]);
