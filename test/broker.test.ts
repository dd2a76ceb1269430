// A user of pi-context-broker, whose files are not edited.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { skill } from "./support/files.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { HOSTS, openAgent, openSession } from "./support/sessions.ts";

const REVIEW = "Check <ownership> & failure modes.";
const files = {
  "agent/context-broker/config.yml":
    "skillRoots: [~/skills]\ndiscoveryCatalogs: [~/catalog.yaml, ~/absent.yaml]\ndebug: true\nscan: {maxSkillBytes: 500}\nruleRoots: []",
  "agent/context-broker/rules/review.yml":
    "inject: [architecture-review, bundle:collab]\nmatch:\n- contains: architecture\n  not: [{contains: no context}]",
  "agent/context-broker/rules/more.json": {
    version: 1,
    rules: [
      { id: "slow", inject: "design-review", match: { regex: ".*.*.*.*zzz[qx]" } },
      { id: "gated", inject: "chat", match: { exact: "let us chat" } },
      { id: "broken", inject: "chat", match: { regex: "(" } },
    ],
  },
  "home/catalog.yaml": `version: 1
records:
  - {kind: bundle, name: Workspace Collab, aliases: [collab], render: {rules: [Pick one first.]}, policy: {prerequisites: [chat]}, members: {include: ["ch*"]}}
  - {kind: skill, name: wrong}
routers:
  tool: {description: null, members: {include: [gdocs]}}
  listed: {members: [{path: elsewhere/SKILL.md}, {type: local, path: gone/SKILL.md}]}`,
  "home/elsewhere/SKILL.md": skill("elsewhere", "Kept apart."),
  "home/skills/design-review/SKILL.md": `\ufeff---\r\nname: design-review\r\nautoload:\r\n  enabled: true\r\n  aliases: [Architecture Review]\r\n---\r\n${REVIEW}`,
  "home/skills/chat/SKILL.md": skill("chat", "Team chat."),
  "home/skills/dist/chat/SKILL.md": skill("chat", "A built copy."),
  "home/skills/tool/SKILL.md": skill("tool"),
  "home/skills/gdocs/SKILL.md": skill("google-docs"),
  "home/skills/big/SKILL.md": skill("big", "Big.", "x".repeat(600)),
  "home/skills/one/SKILL.md": skill("tie", "One.", "The first tie."),
  "home/skills/two/SKILL.md": skill("tie", "Two.", "The second tie."),
};

test.each(HOSTS)("on %s, rules, catalogs, aliases, the log and the commands work", async (host) => {
  const root = tree();
  const log = path.join(root, "log.jsonl");
  const session = await openSession(host, { root, files, env: { CONTEXT_BROKER_LOG_FILE: log } });
  for (const prompt of [
    "`architecture`",
    "architecture, no context",
    "let us chat",
    "use chat skill",
    `${"word ".repeat(20)}\n`.repeat(100),
  ]) {
    expect(textOf(await session.ask(prompt))).not.toContain("<sluice-loaded ");
  }
  expect(session.notices().join("\n")).toMatch(
    /more.json: rule 3 is ignored.*not a valid JavaScript pattern[\s\S]*gated matched, but chat has no `autoload.enabled/,
  );

  expect(session.notices().at(-1)).toContain("the rule slow took too long");

  const fired = textOf(await session.ask("is this architecture sound?"));
  expect(fired).toContain(`location="~/skills/design-review/SKILL.md">\n${REVIEW}`);
  expect(fired).toMatch(
    /Pick one first\.\n- Before any other member, read chat\.[\s\S]*<member name="chat" location="~\/skills\/chat\/SKILL.md">Team chat\./,
  );
  const again = await session.ask("$architecture_review $local/chat $listed");
  expect(countIn(again, REVIEW)).toBe(1);
  expect(textOf(again)).toMatch(
    /The body of chat\.[\s\S]*location="~\/elsewhere\/SKILL.md">Kept apart[\s\S]*<member name="gone" unavailable="ENOENT"/,
  );

  expect(textOf(await session.ask("$tool"))).toContain('<member name="google-docs" location=');
  expect((await session.step("$tie")).requests).toEqual([]);
  const second = /or (\$tie@\S+@local)/.exec(session.notices().at(-1))[1];
  expect(textOf(await session.ask(second))).toContain("The second tie.");

  const lines = fs.readFileSync(log, "utf8");
  expect(lines).not.toMatch(/sound|SKILL\.md/);
  expect(lines.trim().split("\n").map(JSON.parse)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        decision: "inject",
        ruleIds: ["review"],
        record: { kind: "skill", name: "design-review", source: "roots" },
      }),
      expect.objectContaining({ decision: "block", reason: "ambiguous", query: "$tie" }),
    ]),
  );

  const run = (args) => session.command(`/context-broker ${args}`);
  expect(await run("explain architecture-review")).toMatch(
    /kind: skill[\s\S]*inject: full-file[\s\S]*rules: slow, review/,
  );
  expect(await run("find design")).toContain("$design-review [skill, roots]");
  expect(await run("roots")).toContain("ok ~/skills");
  expect(await run("catalogs")).toMatch(/missing ~\/absent.yaml[\s\S]*\$workspace-collab/);
  expect(await run("sources")).toMatch(/catalogs: 3 records.*ready/);
  const doctor = await run("doctor");
  for (const finding of [
    "Config diagnostics: ok",
    "over `scan.maxSkillBytes`",
    "the Router wrong is left out",
    "its member gone (ENOENT)",
    "$tie is ambiguous",
  ]) {
    expect(doctor).toContain(finding);
  }
});

test("an old conversation's body counts as loaded, a hidden path stays readable, and doctor sees the old tool", async () => {
  const root = tree();
  const timestamp = new Date().toISOString();
  const content = `<context-broker-record kind="skill" name="design-review" path="~/x">\n<body>\n---\nname: design-review\n---\nCheck &lt;ownership&gt; &amp; failure modes.\n</body>\n</context-broker-record>`;
  const entries = [
    { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: path.join(root, "project") },
    {
      type: "custom_message",
      id: "a1",
      parentId: null,
      timestamp,
      customType: "context-broker",
      content,
      display: false,
      details: { records: [{ kind: "skill", name: "design-review" }] },
    },
  ];
  const more = {
    "old.jsonl": `${entries.map((entry) => JSON.stringify(entry)).join("\n")}\n`,
    "agent/context-broker/config.yml": "skillRoots: [~/skills]\npathMode: hash",
    "project/.pi/settings.json": { packages: ["npm:pi-context-broker@0.0.11"] },
  };
  const session = await openAgent("pi", {
    root,
    files: { ...files, ...more },
    args: ["--session", path.join(root, "old.jsonl"), "--no-approve"],
  });
  expect(await session.use("read", { path: "skill://chat@roots/SKILL.md" }, "$design-review $chat")).toContain(
    "The body of chat.",
  );
  const sent = textOf(session.run.requests[0]);
  expect(sent).toMatch(
    /<sluice-loaded name="chat" source="roots" path="sha256:[\da-f]{16}" location="skill:\/\/chat@roots\/SKILL.md">/,
  );
  expect(sent).not.toContain(REVIEW);
  expect(sent).not.toContain("/skills/chat");
  expect(await session.command("/sluice doctor")).toContain("Run `pi remove -l npm:pi-context-broker@0.0.11`");
});
