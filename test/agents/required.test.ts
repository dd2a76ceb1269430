import { expect } from "vitest";
import { skill } from "../support/files.ts";
import { asksForSummary, countIn, FULL_CONTEXT, inEveryClient, useTeam } from "./support/scenes.ts";

const { team, joined } = useTeam();

const checkout = (folder, repository) => ({
  [`${folder}/.git/config`]: `[remote "origin"]\n\turl = git@github.com:${repository}.git\n`,
});

async function play(client) {
  const name = `secure-${client.id}`;
  await team.publish({ [`${name}/SKILL.md`]: skill(name) });
  await team.client.setScope(name, { requiredIn: [`acme/${client.id}`] });
  const machine = await joined(client, {
    commands: ["seq"],
    files: {
      ...checkout("project", `acme/${client.id}`),
      ...checkout("other", "acme/other"),
      [`project/${client.skillsFolder}/${name}/SKILL.md`]: skill(name, "A local namesake.", "My own body."),
    },
  });

  const elsewhere = await machine.ask("Hello.", [], { project: "other" });
  const named = await machine.ask(`Use $${name}.`);
  // Gemini CLI keeps the last 30% of a conversation as it is, and cuts only before a prompt.
  const first = await machine.ask("Hello.", [client.shell("seq 70001 72000")]);
  const filling = await machine.ask(
    "Go on.",
    [client.shell("seq 1 2"), client.shell("seq 1 3"), { ...client.shell("seq 1 4"), tokens: FULL_CONTEXT }],
    {
      resume: true,
      aside: (request) => (asksForSummary(request) ? { text: "<summary>So far.</summary>" } : undefined),
    },
  );

  await team.client.revoke(name, { reason: "It is wrong." });
  await machine.sluice("refresh");
  const missing = await machine.ask("Hello.");
  const notice = `${name} is required`;
  const screen = await machine.watch("Hello.", notice);
  return { name, body: `The body of ${name}.`, elsewhere, named, first, filling, missing, notice, screen };
}

inEveryClient(play, [
  {
    name: "a required skill comes with the first prompt in its repository, and not in another",
    check: ({ body, first, elsewhere }) =>
      expect([first, elsewhere].map(({ requests }) => countIn(requests[0], body))).toEqual([1, 0]),
  },
  {
    name: "a local skill of its name does not replace it, even when named",
    check({ body, named: { requests } }, client) {
      expect(countIn(requests[0], "A local namesake.")).toBeGreaterThan(0);
      expect(countIn(requests[0], body)).toBe(1);
      // Codex itself adds a local skill that the prompt names.
      expect(countIn(requests[0], "My own body.")).toBe(client.id === "codex" ? 1 : 0);
    },
  },
  {
    name: "it is back after a compaction",
    check({ body, filling: { requests } }) {
      expect([requests[0], requests.at(-1)].map((request) => countIn(request, "70002"))).toEqual([1, 0]);
      expect(countIn(requests.at(-1), body)).toBe(1);
    },
  },
  {
    name: "the user is told when it is missing",
    check: ({ notice, screen }) => expect(screen).toContain(notice),
  },
  {
    name: "the prompt goes on without it, and the model is asked to say so",
    check({ name, body, first, missing }) {
      const note = `sluice-note missing="${name}"`;
      expect([first, missing].map(({ requests }) => countIn(requests[0], note))).toEqual([0, 1]);
      expect(countIn(missing.requests[0], body)).toBe(0);
    },
  },
]);
