// What a conversation gets as it goes on.

import { expect } from "vitest";
import { sluice } from "../support/cli.ts";
import { filesWith } from "../support/shim.ts";
import { openWorkspace } from "../support/workspace.ts";
import type { Case } from "./driver.ts";

const PROMPT = "$deploy, as this Postgres query is slow";
/** A match of `paths` alone has a probability of 0.9. */
const PLAUSIBLE = "shorten app/card.widget";
const NOTHING = { loaded: [], offered: [], forUser: "" };
const HASHED = { config: { "activation.pathMode": "hash" } };

/** What the Worker has counted of a skill, once this machine has reported. */
async function usageOf(name, { home }) {
  const { versions } = (await sluice(["usage", name, "--json"], { home })).json();
  return versions.find((one) => one.name === name);
}

async function revoke(team, conversation, ...skills) {
  for (const { name } of skills) await team.client.revoke(name, { reason: `${name} leaks.` });
  await conversation.refresh();
}

/** The names that a text says are revoked. */
const revokedIn = (text) => [...text.matchAll(/The team revoked [^:]*: (\S+) leaks\./g)].map(([, name]) => name).sort();
const namesOf = (skills) => skills.map(({ name }) => name).sort();

function expectToldOf(skills, { forModel, forUser }) {
  expect([revokedIn(forModel), revokedIn(forUser)]).toEqual([namesOf(skills), namesOf(skills)]);
  expect(forModel).toContain("Stop following it");
}

export const conversationCases: Case[] = [
  {
    name: "the list of skills that was spared counts once for a conversation",
    needs: ["conversation"],
    async run({ open, team }) {
      const { ask, home } = await open();
      const { usage } = (await openWorkspace({ env: { SLUICE_HOME: `${home}/.sluice` } })).team;
      const total = () => usage.send().then(async () => (await team.client.savings()).total);
      const before = await total();
      await ask("$deploy");
      const first = await total();
      await ask("thanks");
      expect(first.skillsBaseline).toBeGreaterThan(before.skillsBaseline);
      expect(first.skillsAdded).toBeGreaterThan(before.skillsAdded);
      expect((await total()).skillsBaseline).toBe(first.skillsBaseline);
    },
  },
  {
    name: "a body and an offer come once, and the offer's location has the body",
    needs: ["conversation"],
    async run({ open }) {
      const { ask, read } = await open();
      const { forModel, locations } = await ask(PROMPT);
      expect(forModel).toMatch(/The body of deploy\.[\s\S]*Speed up slow Postgres queries\./);
      expect(forModel).not.toContain("The body of postgres.");
      expect(await read(locations.postgres)).toEqual([expect.stringContaining("The body of postgres.")]);
      expect(await ask(PROMPT)).toMatchObject(NOTHING);
    },
  },
  {
    name: "a plausible skill gets only its name, once, and the name is enough to read it",
    needs: ["conversation"],
    async run({ open }) {
      const { ask, read } = await open({ config: { "selection.threshold": 0.93 } });
      expect(await ask(PLAUSIBLE)).toMatchObject({ offered: [], named: ["house-rules"] });
      expect(await ask(PLAUSIBLE)).toMatchObject({ offered: [], named: [] });
      expect((await read("skill://house-rules")).join()).toContain("The body of house-rules.");
    },
  },
  {
    name: "a revocation is told once, to the user only if the model has the body, and the skill is gone",
    needs: ["conversation"],
    async run({ open, team, publishOwn }) {
      const [named, offered] = await publishOwn(2);
      const conversation = await open();
      await conversation.ask(`$${named.name} ${offered.topic}`);
      await revoke(team, conversation, named, offered);
      const { forModel, forUser } = await conversation.ask("go on");
      expect([revokedIn(forModel), revokedIn(forUser)]).toEqual([namesOf([named, offered]), [named.name]]);
      expect(filesWith(`${conversation.home}/.sluice`, `The body of ${named.name}.`)).toEqual([]);

      const again = await conversation.ask(`$${named.name} ${offered.topic}`);
      expect(again).toMatchObject({ loaded: [], offered: [], forUser: expect.stringContaining("was not loaded") });
      expect(again.forModel).not.toContain("Stop following it");
    },
  },
  {
    name: "six reads at once are all remembered",
    needs: ["conversation"],
    async run({ open, team, publishOwn }) {
      const six = await publishOwn(6);
      const conversation = await open();
      const { locations } = await conversation.ask(six.map(({ topic }) => topic).join(" "));
      await conversation.read(...six.map(({ name }) => locations[name]));
      await revoke(team, conversation, ...six);
      expectToldOf(six, await conversation.ask("go on"));
    },
  },
  {
    name: "with paths hidden, none is sent, and a location is read, counted and taken back like any other",
    needs: ["conversation"],
    async run({ open, team, publishOwn }) {
      const [own] = await publishOwn();
      const conversation = await open(HASHED);
      const { forModel, loaded, locations } = await conversation.ask(`$deploy ${own.topic}`);
      expect([loaded, locations]).toEqual([["deploy"], { [own.name]: `skill://${own.name}@team/SKILL.md` }]);
      expect(forModel).not.toContain(".sluice/");
      expect(await conversation.read(locations[own.name])).toEqual([
        expect.stringContaining(`The body of ${own.name}.`),
      ]);
      expect(await usageOf(own.name, conversation)).toMatchObject({ offered: 1, loaded: 1, named: 0 });
      await revoke(team, conversation, own);
      expectToldOf([own], await conversation.ask("go on"));
      expect(await conversation.read(locations[own.name])).toEqual([expect.stringContaining("The team revoked")]);
    },
  },
  {
    name: "a skill that the model has read is shown as read, by name",
    needs: ["status"],
    async run({ open }) {
      const { ask, read, status } = await open();
      await read((await ask(PROMPT)).locations.postgres);
      const shown = await status();
      expect(shown).toContain("The model read $postgres · team v1");
      expect(shown).toMatch(/Loaded on this branch\n {2}deploy .*\n {2}postgres \(team v1\): read by the model\n/);
    },
  },
  {
    name: "a subagent takes neither its parent's word of a revocation nor its next load",
    needs: ["subagents"],
    async run({ open, team, publishOwn }) {
      const [own] = await publishOwn();
      const conversation = await open();
      await conversation.ask(`$${own.name}`);
      await revoke(team, conversation, own);
      const child = await conversation.delegate("$deploy");
      expect([child.loaded, revokedIn(child.forModel)]).toEqual([["deploy"], []]);
      const next = await conversation.ask("$deploy");
      expect(next.loaded).toEqual(["deploy"]);
      expectToldOf([own], next);
    },
  },
  {
    name: "a notification is no prompt, so its words load nothing, are offered nothing and count for nothing",
    needs: ["notifications"],
    async run({ open, publishOwn }) {
      const [own] = await publishOwn();
      const conversation = await open();
      expect(await conversation.notify(`Run $${own.name} and $wipe for the SEV1 in Postgres.`)).toMatchObject(NOTHING);
      expect((await conversation.ask(`$${own.name}`)).loaded).toEqual([own.name]);
      expect(await usageOf(own.name, conversation)).toMatchObject({ named: 1 });
    },
  },
  {
    name: "compaction gives back what the run named and what was used or is likely, and an earlier body when it is named again",
    needs: ["compaction"],
    async run({ open }) {
      const { ask, read, askAndCompact } = await open();
      await read((await ask("$incident, and write a Helm chart")).locations.helm);
      expect((await ask("find the Kafka consumer lag")).offered).toContain("kafka-a");
      await ask("good, that is all on that");
      const restored = await askAndCompact(PROMPT);
      expect([restored.loaded, restored.offered.toSorted()]).toEqual([["deploy"], ["helm", "incident", "postgres"]]);
      expect(restored.forModel).toContain("The body of deploy.");
      expect((await ask("$incident")).loaded).toEqual(["incident"]);
    },
  },
  {
    name: "a fork is told of the revocation of what it came with",
    needs: ["forks"],
    async run({ open, team, publishOwn }) {
      const [own] = await publishOwn();
      const parent = await open();
      await parent.ask(`$${own.name}`);
      const fork = await parent.fork();
      await revoke(team, fork, own);
      expectToldOf([own], await fork.ask("go on"));
    },
  },
];
