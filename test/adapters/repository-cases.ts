// What the repository that a conversation is in adds to it, and keeps from it.
import { expect, onTestFinished } from "vitest";
import { skill } from "../support/files.ts";
import type { Case } from "./driver.ts";

const REMOTE = "git@github.com:Acme/Shop.git";

/** A skill of the case's own, whose scope ends with the case. */
async function scoped({ team, publishOwn }, scope) {
  const [own] = await publishOwn();
  await team.client.setScope(own.name, scope);
  onTestFinished(() => team.client.setScope(own.name, { onlyIn: [], requiredIn: [] }));
  return own;
}

export const repositoryCases: Case[] = [
  {
    name: "a repository gets what it requires and what is kept to it, and nothing that is kept to another",
    async run(context) {
      const required = await scoped(context, { requiredIn: ["acme/*"] });
      const here = await scoped(context, { onlyIn: ["acme/shop"] });
      const elsewhere = await scoped(context, { onlyIn: ["acme/bank"], requiredIn: ["acme/bank"] });
      const { ask } = await context.open({ remote: REMOTE });
      const topics = [required, here, elsewhere].map(({ topic }) => topic).join(" ");
      expect(await ask(topics)).toMatchObject({ loaded: [required.name], offered: [here.name], named: [] });
    },
  },
  {
    name: "a required skill comes once and after compaction, whatever the settings and local skills, or the user is told",
    needs: ["compaction"],
    async run(context) {
      const { name } = await scoped(context, { requiredIn: ["acme/shop"] });
      const files = { [`${name}/SKILL.md`]: skill(name, "Mine.", "My own body.") };
      const { ask, askAndCompact, refresh } = await context.open({
        remote: REMOTE,
        files,
        config: { "selection.enabled": false },
      });
      expect((await ask("hello")).forModel).toContain(`The body of ${name}.`);
      expect((await ask(`$${name} again`)).loaded).toEqual([]);
      expect((await askAndCompact("go on")).loaded).toEqual([name]);

      await context.team.client.revoke(name);
      await refresh();
      const { forUser, loaded } = await ask("$deploy");
      expect([forUser, loaded]).toEqual([
        expect.stringContaining(`${name} is required in this repository`),
        ["deploy"],
      ]);
    },
  },
  {
    name: "a subagent gets a required skill that its parent has",
    needs: ["subagents"],
    async run(context) {
      const { name } = await scoped(context, { requiredIn: ["acme/shop"] });
      const { ask, delegate } = await context.open({ remote: REMOTE });
      await ask("hello");
      expect((await delegate("look around")).loaded).toEqual([name]);
    },
  },
];
