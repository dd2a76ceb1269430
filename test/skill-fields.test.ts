import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findWarnings } from "../shared/checks/warnings.ts";
import { entryIn } from "../shared/records/entry.ts";
import { complete } from "../shim/catalog/complete.ts";
import { amongHostSkills } from "../shim/catalog/local/finders.ts";
import { LocalSource } from "../shim/catalog/local/source.ts";
import { tree } from "./support/scratch.ts";
import { openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const SIDE = "agents/openai.yaml";
const NO = "interface:\n  display_name: Ship\npolicy:\n  allow_implicit_invocation: false\n";
const entry = (name, more = "") => `---\nname: ${name}\ndescription: Ships a zebra.\n${more}\n---\nSteps.`;

function examine(more, side) {
  const files = Object.entries({ "SKILL.md": entry("a", more), ...side }).map(([path, text]) => ({
    path,
    bytes: Buffer.from(text),
  }));
  const read = entryIn(files).entry;
  const warnings = findWarnings(files, "SKILL.md", read, "a").map((one) => `${one.file}:${one.line} ${one.message}`);
  return { manualOnly: read.manualOnly, warnings };
}

test("what keeps a skill from the model or the menu in another agent does so here, in a folder and in the team's catalog", async () => {
  const files = {
    "plain/SKILL.md": entry("plain", "user-invocable: true"),
    [`plain/${SIDE}`]: NO.replace("false", "true"),
    "background/SKILL.md": entry("background", "user-invocable: false"),
    "codex/SKILL.md": entry("codex"),
    [`codex/${SIDE}`]: NO,
    "opencode/SKILL.md": entry("opencode", 'metadata:\n  opencode/autoinvoke: "false"'),
    "omp/SKILL.md": entry("omp", "enabled: false"),
    "nested/SKILL.md": entry("nested", "metadata:\n  disable-model-invocation: 'true'"),
  };
  const team = await openTeam();
  await team.publish(files);
  for (const options of [{ env: team.env }, { config: { skillRoots: [tree(files)] } }]) {
    const { catalog, load } = await openWorkspace(options);
    const offered = catalog.search("zebra", 10, catalog.isOffered).map(({ item }) => item.name);
    expect(offered.sort()).toEqual(["background", "plain"]);
    expect(complete(catalog, "$zebra").map(({ name }) => name)).toEqual([
      "omp",
      "codex",
      "plain",
      "nested",
      "opencode",
    ]);
    expect([await load("$codex"), await load("$background")]).toEqual(["Steps.", "Steps."]);
  }
});

test("a host's skill follows its side file as that comes, changes and cannot be read", async () => {
  const root = tree({ "a/SKILL.md": entry("a") });
  const finder = amongHostSkills("Pi", () => [path.join(root, "a/SKILL.md")]);
  const source = new LocalSource({ id: "host", finder, home: tree(), signal: new AbortController().signal });
  const side = path.join(root, "a", SIDE);
  const steps = [
    () => fs.mkdirSync(path.dirname(side)),
    () => fs.writeFileSync(side, NO),
    () => fs.writeFileSync(side, NO.replace("false", "true")),
    () => fs.rmSync(side),
    () => fs.symlinkSync("nowhere", side),
  ];
  const seen = [];
  for (const step of steps) {
    step();
    await source.refresh();
    seen.push(source.get("a").manualOnly);
  }
  expect(seen).toEqual([false, true, false, false, true]);
});

test.each([
  ["a BOM and CRLF", { [SIDE]: `\ufeff${NO.replaceAll("\n", "\r\n")}` }],
  ["UTF-16", { [SIDE]: Buffer.from(`\ufeff${NO}`, "utf16le") }],
  ["no-break spaces", { [SIDE]: NO.replaceAll(" ", "\u00a0") }],
  ["capitals", { "Agents/OpenAI.yml": NO.toUpperCase() }],
  ["a flow map and a quoted word", { [SIDE]: "policy: {allow_implicit_invocation: 'No'}" }],
  ["a misspelt value", { [SIDE]: NO.replace("false", "flase") }, /yaml:4 .*neither true nor false/],
  ["a broken line elsewhere", { [SIDE]: NO.replace("Ship", '"Ship') }, /yaml:4 The file is not YAML/],
  ["the flag under another key", { [SIDE]: NO.replace("policy", "polciy") }, /yaml:4 .*no key under `policy`/],
])("a side file with %s keeps the skill back", (_, side, warning) => {
  expect(examine("", side)).toEqual({ manualOnly: true, warnings: warning ? [expect.stringMatching(warning)] : [] });
});

test("a field that is ignored gets a warning at its line, where that changes what the skill does", () => {
  const fields =
    "allowed-tools: Read\ncontext: fork\nagent: Explore\nmodel: opus\nhooks:\n  Stop: [a]\nargument-hint: '[pr]'";
  const side = "policy:\n  products: [codex]\ndependencies:\n  tools: [{type: mcp, value: linear}]";
  expect(examine(fields, { [SIDE]: side }).warnings.map((text) => text.split(": ")[0])).toEqual([
    "SKILL.md:4 `allowed-tools` is ignored",
    "SKILL.md:5 `context` is ignored",
    "SKILL.md:6 `agent` is ignored",
    "SKILL.md:7 `model` is ignored",
    "SKILL.md:8 `hooks` is ignored",
    "SKILL.md:10 keys outside the Agent Skills specification",
    `${SIDE}:2 \`policy.products\` is ignored`,
    `${SIDE}:3 \`dependencies\` is ignored`,
  ]);
  expect(examine("model: inherit").warnings).toEqual([expect.stringContaining("keys outside")]);
  expect(examine("", { [SIDE]: "interface: [" })).toEqual({
    manualOnly: false,
    warnings: [expect.stringContaining("not YAML")],
  });
});
