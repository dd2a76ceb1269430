// What must hold in the middle of a run, and beside the user's own plugins, subagents and rules.
import fs from "node:fs";
import { expect } from "vitest";
import { skill } from "../support/files.ts";
import { countIn, inEveryClient, namesIn, offersIn, useTeam } from "./support/scenes.ts";

const { team, joined } = useTeam();

const SECRET = "PASSWORD=hunter2hunter2\n";
const TASK = "Count to 70400.";
const isChild = ({ prompts, tools }) => tools.length > 0 && prompts.some((prompt) => prompt.includes(TASK));

const FILES = {
  "project/app.conf": SECRET,
  "market/.claude-plugin/marketplace.json": {
    name: "shop",
    owner: { name: "us" },
    plugins: [{ name: "kit", source: "./kit" }],
  },
  "market/kit/.claude-plugin/plugin.json": { name: "kit", version: "1.0.0" },
  "market/kit/gemini-extension.json": { name: "kit", version: "1.0.0" },
  "market/kit/skills/kafka/SKILL.md": skill("kafka", "Find Kafka consumer lag."),
};

async function play(client) {
  const own = `handbook-${client.id}`;
  await team.publish({ [`${own}/SKILL.md`]: skill(own, "Long.", `${"A line of it.\n".repeat(800)}The last line.`) });
  const machine = await joined(client, {
    commands: ["seq"],
    files: {
      ...FILES,
      ...client.writing,
      ...client.shellOnly?.files,
      [`project/${client.skillsFolder}/charts/SKILL.md`]: skill("helm", "Write Helm charts."),
    },
  });
  for (const args of client.install?.(machine.at("market")) ?? []) await machine.run(args);

  const run = await machine.ask(
    `$${own}. Speed up the slow Postgres queries, write Helm charts, and find the Kafka consumer lag`,
    {
      long({ text }) {
        const [, location] = /<sluice-too-long location="(.*?)"/.exec(text) ?? [];
        return location ? client.read(location) : client.shell("seq 1");
      },
      // Claude Code writes only to a file that it has read.
      secret: client.read(machine.at("project/app.conf")),
      marker: client.write(machine.at("project/app.conf"), "PASSWORD=[REDACTED:password]"),
      ...(client.shellOnly && { delegate: client.delegate(TASK, "runner")[0] }),
      async revoked() {
        await team.client.revoke(own, { reason: "It deletes backups." });
        await machine.sluice("refresh");
        return client.shell("seq 2");
      },
      last: client.shell("seq 3"),
    },
    {
      ...client.patching,
      aside(request) {
        if (!isChild(request)) return;
        return request.results.length === 0 ? client.shell("seq 70001 70400") : client.shellOnly.finish;
      },
    },
  );
  const ours = [...Object.keys(offersIn(run.requests[0])), ...namesIn(run.requests[0])];
  return { machine, ours, ...run };
}

inEveryClient(play, [
  {
    name: "a named skill that is too long for a hook's reply reaches the model, unasked",
    check: ({ requests }) => expect(countIn(requests[1], "The last line.")).toBe(1),
  },
  {
    name: "a skill that the client lists from a folder of another name is not offered again",
    check({ requests, ours }) {
      expect(requests[0].text).toMatch(/\bcharts\/SKILL\.md|- (?:charts|helm)\b/);
      expect([ours.includes("postgres"), ours.includes("helm")]).toEqual([true, false]);
    },
  },
  {
    name: "nor is a plugin's skill",
    needs: "install skills",
    check({ requests, ours }) {
      expect(countIn(requests[0], "kafka")).toBeGreaterThan(0);
      expect([ours.includes("postgres"), ours.includes("kafka")]).toEqual([true, false]);
    },
  },
  {
    name: "a redaction marker is not written in place of a secret",
    check({ machine, results }) {
      expect(results.marker).toContain("Nothing was changed");
      expect(fs.readFileSync(machine.at("project/app.conf"), "utf8")).toBe(SECRET);
    },
  },
  {
    name: "a subagent that cannot search gets its output, and no receipt",
    needs: "limit a subagent",
    check({ asides }) {
      const { tools, results } = asides.findLast(isChild);
      expect(tools.filter((name) => name.includes("context_"))).toEqual([]);
      expect(results[0]).toContain("70200\n70201");
    },
  },
  {
    name: "a revocation is told after the next tool call, once",
    check: ({ requests }) =>
      expect(requests.slice(-3).map((one) => countIn(one, "It deletes backups."))).toEqual([0, 1, 1]),
  },
]);
