import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../../test/support/scratch.ts";
import { migrate } from "./migrate.ts";

function migrated(name, text) {
  const folder = tree({ [name]: text });
  migrate(path.join(folder, name), path.join(folder, "out"));
  expect(fs.statSync(path.join(folder, "out")).mode & 0o777).toBe(0o600);
  return fs.readFileSync(path.join(folder, "out"), "utf8");
}

test("a catalog's and a rule's Bundles become Routers, and comments and authors' text stay", () => {
  const catalog = (map, kind) =>
    `# Ours\n${map}:\n  a:\n    description: "bundle: kind=bundle" # stays\n    members:\n      - path: x/SKILL.md\n${kind === "router" ? "        type: local\n" : ""}records:\n  - kind: ${kind}\n    id: ${kind}:b\n`;
  expect(migrated("c.YML", catalog("bundles", "bundle"))).toBe(catalog("routers", "router"));
  const rule = (kind) => `inject:\n  - x\n  - ${kind}:b\nmatch:\n  contains: bundle:b\n`;
  expect(migrated("r.yaml", rule("bundle"))).toBe(rule("router"));
});

test("numbers, indentation and line ends stay as they were written", () => {
  const rule = (kind) => `id: 007\r\ninject:\r\n    - ${kind}:b\r\nmatch:\r\n    contains: 12345678901234567890\r\n`;
  expect(migrated("r.yml", rule("bundle"))).toBe(rule("router"));
});

test("in a session only the broker's own details change", () => {
  const other = '{"customType":"other",  "details":{"kind":"bundle"}}';
  const details = {
    kind: "bundle",
    records: [{ kind: "skill", sourceId: "n", sourceSkillId: "ab".repeat(16) }],
    nested: { kind: "bundle" },
  };
  const ours = { type: "custom_message", customType: "context-broker:bundle:x", content: 'kind="bundle"', details };
  const [first, second, end] = migrated("s.jsonl", `\ufeff${other}\r\n${JSON.stringify(ours)}\r\n`).split("\r\n");
  const recordId = "notion_page:abababab-abab-abab-abab-abababababab";
  expect([first, end]).toEqual([other, ""]);
  expect(JSON.parse(second)).toEqual({
    ...ours,
    customType: "context-broker:router:x",
    details: {
      ...details,
      kind: "router",
      records: [{ kind: "skill", sourceId: "n", recordId, identity: expect.stringContaining(recordId) }],
    },
  });
});

test.each([
  ["a.json", '{"bundles": {}, "routers": {}}', /both `bundles` and `routers`/],
  ["a.yml", "bundles: {a: {members: [x]}}", /Member 1 .* is not a set of fields/],
  ["a.yml", "bundles: {a: {members: [{name: x}]}}", /has no `path`/],
  ["a.yml", "bundles: {a: {members: [{path: x, colour: red}]}}", /unknown field `colour`/],
  ["a.jsonl", "{}\n{oops", /line 2: It is not JSON/],
  ["a.txt", "", /must end in/],
])("%s with %j is refused", (name, text, message) => {
  expect(() => migrated(name, text)).toThrow(message);
});

test("nothing is overwritten", () => {
  const file = path.join(tree({ "a.yml": "kind: bundle" }), "a.yml");
  expect(() => migrate(file, file)).toThrow(/never overwritten/);
  expect(fs.readFileSync(file, "utf8")).toBe("kind: bundle");
});

test("a file in UTF-16 is converted, and a bad byte is refused with its line", () => {
  expect(migrated("a.yml", Buffer.from("\uFEFFkind: bundle\n", "utf16le"))).toBe(migrated("a.yml", "kind: bundle\n"));
  expect(() => migrated("a.yml", Buffer.from("kind: bundle\nname: café", "latin1"))).toThrow(/line 2: It is not UTF-8/);
});
