import { expect, test } from "vitest";
import { lookUp } from "../shared/activation/lookup.ts";
import { parseReference } from "../shared/activation/references.ts";
import { historyOf } from "../shim/conversation/marker.ts";
import { fileAt } from "../shim/features/activation/skill-address.ts";
import { skill } from "./support/files.ts";
import { openWorkspace } from "./support/workspace.ts";

test("a name with a colon means that skill, in a prompt and in an address, and never its first word", async () => {
  const names = ["forge", "forge:ci", "forge:raw", "lint", "test-driven-development", "审查"];
  const files = Object.fromEntries(
    names.map((name, at) => [`home/skills/${at}/SKILL.md`, skill(name, "About.", name)]),
  );
  const workspace = await openWorkspace({ config: { skillRoots: "skills" }, files });
  for (const [prompt, body] of [
    ["$forge:ci.", "forge:ci"],
    ["$forge:ci@local", "forge:ci"],
    ["$forge:ci一下", "forge:ci"],
    ["use $forge: it fits", "forge"],
    ["$审查:请看", "审查"],
    ["$superpowers:test-driven-development", "test-driven-development"],
    ["$forge:cd $forge:lint $env:lint", undefined],
  ])
    expect([prompt, await workspace.load(prompt)]).toEqual([prompt, body]);

  for (const [address, file] of [
    ["superpowers:test-driven-development", "4/SKILL.md"],
    ["superpowers%3Atest-driven-development/notes.md:raw", "4/notes.md:raw"],
    ["forge:ci:2-3", "1/SKILL.md:2-3"],
    ["forge:2-3:raw", "0/SKILL.md:2-3:raw"],
    ["forge:raw", "2/SKILL.md"],
    ["forge:cd", undefined],
  ])
    expect((await fileAt(`skill://${address}`, workspace, historyOf([])))?.split("/skills/")[1]).toBe(file);
});

test.each([
  ["code:review", "review"],
  ["other:review", undefined],
  ["one:creator", "creator"],
  ["two:creator", "two-creator"],
  ["two/creator", "two-creator"],
  ["three:creator", undefined],
  ["revoked:creator", undefined],
])("%s means %s", (token, name) => {
  const rows = [
    { name: "review", plugins: ["code"] },
    { name: "code-review" },
    { name: "creator", upstream: "one" },
    { name: "two-creator", upstream: "two" },
    { name: "three", upstream: "three" },
  ];
  const rowsBy = (_, field, key) => rows.filter((row) => row[field] === key);
  const sources = [{ id: "team", namespace: "team" }];
  const found = lookUp(sources, parseReference(token), rowsBy, (one) => one === "revoked-creator");
  expect(found.map(({ row }) => row.name)).toEqual(name ? [name] : []);
});
