// What a first prompt gets.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { ROOT, skill } from "../support/files.ts";
import type { Case } from "./driver.ts";

const TASK = "this Postgres query is slow";

export const promptCases: Case[] = [
  {
    name: "a name loads its skill, and the rest of the prompt is offered what fits and may be offered",
    async run({ open }) {
      const { ask } = await open();
      expect(await ask(`$deploy, as ${TASK}. $HOME and \`$wipe\` are text.`)).toMatchObject({
        loaded: ["deploy"],
        offered: ["postgres"],
        forUser: "",
      });
    },
  },
  {
    name: "a team's rule loads its skill, a manual-only skill can be named, and nothing that does not fit is offered",
    async run({ open }) {
      const { loaded, offered } = await (await open()).ask("good morning, SEV1, $wipe");
      expect([loaded.toSorted(), offered]).toEqual([["incident", "wipe"], []]);
    },
  },
  {
    name: "an everyday phrasing with a typo finds its skill, and authors' paths and negative examples count",
    async run({ open }) {
      const { ask } = await open();
      expect((await ask("reveiw my chnages")).offered).toEqual(["code-review"]);
      expect((await ask("shorten app/card.widget")).offered).toEqual(["house-rules"]);
      expect(await ask("draft the staff newsletter")).toMatchObject({ offered: [], named: [] });
    },
  },
  {
    name: "a small pool is offered whole, the best first",
    async run({ open, starter }) {
      const { offered } = await (await open({ team: starter })).ask("this test fails one run in five");
      expect(offered[0]).toBe("fix-a-flaky-test");
      expect(offered.toSorted()).toEqual(fs.readdirSync(path.join(ROOT, "starter-skills")));
    },
  },
  {
    name: "the team's default View narrows what is offered and not what is named, and the developer's choice outranks it",
    async run({ open, team }) {
      const put = (name, body) => team.call("PUT", `/v1/views/${name}`, { body });
      onTestFinished(() => team.call("DELETE", "/v1/views/charts"));
      await put("charts", { names: ["helm"], isDefault: true });
      await put("streams", { names: ["kafka-c"] });
      const prompt = `$deploy ${TASK}`;
      expect(await (await open()).ask(prompt)).toMatchObject({ loaded: ["deploy"], offered: ["helm"] });
      expect((await (await open({ view: "streams" })).ask(prompt)).offered).toEqual(["kafka-c"]);
    },
  },
  {
    name: "the team's model sees a prompt only if the developer has chosen it",
    async run({ open, model, withModel: team }) {
      const calls = model.calls.length;
      // The Worker remembers the model's scores for a prompt that it has seen.
      const prompt = `${TASK}, try${calls}`;
      expect((await (await open({ team })).ask(prompt)).offered).toEqual(["postgres"]);
      expect(model.calls).toHaveLength(calls);
      expect((await (await open({ team, usesModel: true })).ask(prompt)).offered).toEqual(["helm"]);
    },
  },
  {
    name: "a pin that does not exist loads nothing, and the user is told why",
    async run({ open }) {
      expect(await (await open()).ask("$deploy@team@99")).toMatchObject({
        loaded: [],
        forUser: expect.stringContaining("has no version 99. Its latest is 1."),
      });
    },
  },
  {
    name: "a broken skill is named, and costs no other",
    needs: ["machine"],
    async run({ open }) {
      const files = { "broken/SKILL.md": "---\nname: [broken\n---\nText", "sound/SKILL.md": skill("sound") };
      expect(await (await open({ files })).ask(`$sound ${TASK}`)).toMatchObject({
        loaded: ["sound"],
        offered: ["postgres"],
        forUser: expect.stringMatching(/mine\/broken\/SKILL.md: The front matter is not valid YAML/),
      });
    },
  },
  {
    name: "skills that the agent offers by itself take no place under the cap",
    needs: ["native skills"],
    async run({ open }) {
      const [config, prompt] = [{ "selection.maxSkills": 1 }, "Kafka consumer lag"];
      expect((await (await open({ config })).ask(prompt)).offered).toEqual(["kafka-a"]);
      const native = { "kafka-a/SKILL.md": skill("kafka-a"), "kafka-b/SKILL.md": skill("kafka-b") };
      expect((await (await open({ config, native })).ask(prompt)).offered).toEqual(["kafka-c"]);
    },
  },
];
