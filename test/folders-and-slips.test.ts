import path from "node:path";
import { expect, test, vi } from "vitest";
import { nativeSkillsOf } from "../shim/agents/hook/native-skills.ts";
import { prepare } from "../shim/features/activation/prepare.ts";
import { rulesOf } from "../shim/features/activation/rule-files.ts";
import { findAsks } from "../shim/pipeline/diagnostics/asks.ts";
import { diagnose } from "../shim/pipeline/diagnostics/diagnose.ts";
import { allow } from "../shim/settings/consent.ts";
import { loadSettings } from "../shim/settings/load.ts";
import { fillerSkills, skill, writeTree } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const findingsOf = async (workspace) =>
  (await diagnose(workspace, { olderTools: [] })).flatMap(({ status, topic, message }) =>
    status === "ok" || topic === "login" ? [] : message.replaceAll(workspace.cwd, ""),
  );

function monorepo(files) {
  const root = tree({ "repo/.git/HEAD": "", "repo/packages/web/index.ts": "", ...files });
  const at = (name) => path.join(root, name);
  const open = (folder) => openWorkspace({ cwd: at(folder), env: { SLUICE_HOME: at("home") } });
  return { root, at, open };
}

test("settings, skills and rules are read from the working directory up to the repository's top, nearest first", async () => {
  const { root, at, open } = monorepo({
    ".sluice.yml": "selection.threshold: 0.9",
    "repo/.sluice.yml": `skillRoots: skills\nruleRoots: rules\nactivation.timeoutMs: 900\ndecision.shortlist: 2
selection: {maxSkills: 3, alwaysAllowed: [top]}`,
    "repo/packages/web/.sluice.yml": "skillRoots: skills\nselection.maxSkills: 4\ndecision.shortlist: 5",
    "repo/skills/top/SKILL.md": skill("top", "Of the repository.\nautoload: {enabled: true}", "Top."),
    "repo/skills/lint/SKILL.md": skill("lint", "Lints.", "Far."),
    "repo/packages/web/skills/lint/SKILL.md": skill("lint", "Lints.", "Near."),
    "repo/packages/.claude/skills/between/SKILL.md": skill("between", "Is Claude Code's."),
    "repo/rules/a.yml": "inject: top\nmatch: {contains: zebra}",
  });
  const workspace = await open("repo/packages/web");
  const { settings, invocation, load, isStale } = workspace;
  expect(settings.values).toMatchObject({
    "selection.maxSkills": 4,
    "activation.timeoutMs": 900,
    "decision.shortlist": 5,
    skillRoots: [at("repo/packages/web/skills"), at("repo/skills")],
  });
  expect(settings.origins).not.toHaveProperty(["selection.threshold"]);
  expect([await load("$lint"), await load("a zebra")]).toEqual(["Near.", "Top."]);
  expect(await findingsOf(workspace)).toEqual([]);
  expect(nativeSkillsOf("claude", invocation).offered).toContain("between");
  expect((await loadSettings({ ...invocation, trustsProject: false })).origins).toEqual({});

  expect(isStale()).toBe(false);
  writeTree(root, { "repo/packages/.sluice.yml": "selection.minPool: 1" });
  expect(isStale()).toBe(true);
});

test("a file above the working directory is as little trusted, and consent to it holds in the whole repository", async () => {
  const { at, open } = monorepo({ "repo/.sluice.yml": "skillRoots: ../mine\nusage.enabled: false", "mine/.keep": "" });
  const before = await open("repo/packages/web");
  expect(before.settings.values).toMatchObject({ skillRoots: [], "usage.enabled": true });
  expect(before.problems).toEqual([
    expect.stringContaining("affects every project"),
    expect.stringContaining("consent"),
  ]);

  allow(before.invocation, await findAsks(before));
  expect(before.isStale()).toBe(true);
  for (const folder of ["repo", "repo/packages"])
    expect((await open(folder)).settings.values.skillRoots).toEqual([at("mine")]);
});

test("a near miss is shown and never loaded, a variable gets no word, and none of it goes through the catalog", async () => {
  const team = await openTeam();
  const named = ["review-a-change", "deploy", "users", "results", "user-names", "kubectl"];
  await team.publish({
    ...fillerSkills(130),
    ...Object.fromEntries(named.map((name) => [`${name}/SKILL.md`, skill(name, `Does ${name} well.`, `Is ${name}.`)])),
    "aliased/SKILL.md": skill("aliased", "Short Words\naliases: [nick]", "Is aliased."),
  });
  const workspace = await openWorkspace({ env: team.env });
  const rows = vi.spyOn(workspace.team.source, "rows");
  async function meantBy(prompt) {
    const { opened, warnings, prose } = await prepare(prompt, workspace);
    expect([opened, prose]).toEqual([[], prompt]);
    return warnings.map((warning) => /Did you mean (.*)\?/.exec(warning)[1]).join();
  }
  const paste = Array.from({ length: 50 }, (_, n) => `$row${n} = $kubect + $deplyo - $n-1;`).join("\n");
  const cases = {
    "$review-a-chnage please": "$review-a-change",
    "$reveiw-a-chnage": "$review-a-change",
    "$review-change": "$review-a-change",
    "use $deplyo.": "$deploy",
    "$deplyo@team": "$deploy@team",
    "$deploy@taem": "$deploy@team",
    "$deploy@2": "$deploy@team@2",
    [`${paste}\n$review-a-chnage`]: "$review-a-change",
    [paste]: "",
    "why are $user, $result and $user_name null": "",
    "$kubect = 1": "",
    "$DEPLOYY $deploy/file $deploy@example.com `$deplyo` $no-such-thing": "",
  };
  for (const [prompt, meant] of Object.entries(cases)) expect([prompt, await meantBy(prompt)]).toEqual([prompt, meant]);

  const loaded = await prepare(`${paste}\n$nick $short-words $deploy`, workspace);
  expect(loaded.opened.map(({ body }) => body)).toEqual(["Is aliased.", "Is aliased.", "Is deploy."]);
  expect(rows.mock.calls.filter(([having]) => !having)).toEqual([]);
});

test("doctor names a no-break space, and the near name of a key, a skill, a rule's target, a member and a file", async () => {
  const workspace = await openWorkspace({
    config: `skillRoots:\u00a0skills\nselection:\n\u00a0\u00a0alwaysAllowed: [house-stlye,\u00a0manual]\n  maxSkils: 3\nsidcar: {enabled: false}`,
    files: {
      ".sluice.yaml": "",
      "home/skills/house-style/SKILL.md": skill("house-style", "How we write."),
      "home/skills/manual/SKILL.md": skill("manual", "By name.\ndisable-model-invocation: true"),
      "home/skills/all/ROUTER.md": skill("all", "Everything.\nmembers: [huose-style]"),
      "home/rules/a.yml": "inject: house-styl\nmatch: {contains: x}",
    },
  });
  expect(await findingsOf(workspace)).toEqual(
    [
      /config.yml: line 1 has a no-break/,
      /`selection.maxSkils` is not a setting. Did you mean `selection.maxSkills`\?/,
      /`sidcar` is not a setting. Did you mean `sidecar`\?/,
      /^\/.sluice.yaml is not read/,
      /has house-stlye, and no skill has that name. Did you mean house-style\?/,
      /has manual, which loads only when named/,
      /in the rule a, .* Did you mean house-style\?/,
      /its member huose-style .* Did you mean house-style\?/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test.each([
  ["scan.ignore: [*.bak]", { "scan.ignore": ["*.bak"] }, "line 1 has a value that starts with *"],
  ["scan.ignore:\n  - !keep this", { "scan.ignore": ["!keep this"] }, "line 2 has a value that starts with !"],
  ['scan.ignore: "C:\\new"', { "scan.ignore": ["C:\\new"] }, "backslash in double quotes"],
  ['scan.ignore: "\\bold\\b"', { "scan.ignore": ["\\bold\\b"] }, "backslash in double quotes"],
  ["usage.enabled: “false”", { "usage.enabled": false }, "curly quotes"],
  ["scan.ignore: issue #12", { "scan.ignore": ["issue"] }, "starts a comment"],
  ["selection.maxSkills: 2\nselection: {maxSkills: 4}", { "selection.maxSkills": 4 }, "set twice"],
  ["selection.threshold: 0,5", {}, "with a point for a fraction"],
  ["```yaml\nusage:\n  enabled: false\n```", { "usage.enabled": false }, "line 1 has a Markdown fence"],
  ['// mine\n{"usage": {"enabled": false}}', {}, "line 1 has a comment that does not start with #"],
  ["format: 1\n---\nusage.enabled: false", {}, "the --- on line 2 starts a second document"],
])("settings that YAML would misread get their true cause: %j", async (config, values, cause) => {
  const { settings } = await openWorkspace({ config });
  expect(settings).toMatchObject({ values, problems: [expect.stringContaining(cause)] });
});

test("a rule's numbers are text as written, and a misspelt switch turns it off", async () => {
  const rule = "inject: a\nmatch: {contains: [1.10, 007]}\n";
  const files = { "home/rules/a.yml": `version: 1\n${rule}note: kept`, "home/rules/b.yml": `${rule}Enabled: false` };
  const { rules, problems } = await rulesOf(await openWorkspace({ files }));
  expect(rules).toMatchObject([{ id: "a", match: [{ contains: ["1.10", "007"] }] }]);
  expect(problems).toEqual([expect.stringMatching(/b.yml is ignored: `Enabled` .* Did you mean `enabled`/)]);
});
