import { expect, test } from "vitest";
import { CLASSES } from "./classifier.ts";
import { classOf, decodeCells, encodeWeight, STEP_WEIGHTS, stepOf } from "./cues.ts";
import { gistOf } from "./evidence.ts";
import { dependenciesIn } from "./manifests.ts";
import { splitPaste } from "./paste.ts";
import { projectOf } from "./stack.ts";
import { TASKS } from "./tasks.ts";
import { repairTypos } from "./typos.ts";

test("the classifier was fitted to today's tasks", () => {
  expect(CLASSES).toEqual([...TASKS.map(({ id }) => id), "none"]);
  const last = CLASSES.length - 1;
  const cells = decodeCells(encodeWeight(0, -1.26) + encodeWeight(last, 99));
  expect(cells.flatMap((cell) => [classOf(cell), STEP_WEIGHTS[stepOf(cell)]])).toEqual([0, -1.3, last, 12.7]);
});

test.each([
  ["reveiw my chnages", "review my changes"],
  ["check the accesibilty", "check the accessibility"],
  ["open src/reveiw.ts and call tset()", "open src/reveiw.ts and call tset()"],
  ["the text is fine", "the text is fine"],
])("typos: %s", (typed, repaired) => {
  expect(repairTypos(typed).text).toBe(repaired);
});

test.each([
  ["why?\r\nError: no such table\r\n    at run (db.js:4:2)", "why?"],
  ["see\n```\nplain words\n```\nand fix it", "see\nand fix it"],
  ["two things:\n- add a flag\n- rename it", "two things:\n- add a flag\n- rename it"],
])("the user's own words in %j", (prompt, words) => {
  expect(splitPaste(prompt).words).toBe(words);
});

test("a gist has common words only", () => {
  expect(gistOf("deploy zorblax Xk29fq7 with password correct battery\nError: at hunter.js:1")).toBe(
    "deploy with password",
  );
});

test.each([
  [
    "package.json",
    '{"name":"a","scripts":{"b":"c"},\n"dependencies":{"react":"1"},"devDependencies":{"@a/b":"1"}}',
    ["react", "@a/b"],
  ],
  [
    "go.mod",
    "module a\nrequire (\n\tgithub.com/jackc/pgx/v5 v5.1.0\n\tb.org/c v1.0.0 // indirect\n)\n",
    ["github.com/jackc/pgx/v5"],
  ],
  ["Cargo.toml", '[package]\nname = "a"\n[dependencies]\ntokio = "1"\nserde.workspace = true\n', ["tokio", "serde"]],
  ["pyproject.toml", '[project]\ndependencies = [\n  "Django>=5",\n  "celery[redis]",\n]\n', ["Django", "celery"]],
  ["requirements-dev.txt", "# tests\npytest==8\n\n-r base.txt\n", ["pytest"]],
  ["pom.xml", "<dependency>\n<artifactId>spring-boot</artifactId>\n</dependency>", ["spring-boot"]],
  ["Api.csproj", '<PackageReference Include="xunit" />\n', ["xunit"]],
  ["Gemfile", "source 'x'\ngem 'rails'\n", ["rails"]],
])("the dependencies in %s, with either line ending", (name, text, names) => {
  expect(dependenciesIn(name, text)).toEqual(names);
  expect(dependenciesIn(name, text.replaceAll("\n", "\r\n"))).toEqual(names);
});

test("a framework counts as much as its language does", () => {
  const files = [...Array.from({ length: 99 }, (_, n) => `${n}.go`), "site/index.jsx"];
  const { golang, react, postgres } = projectOf(files, ["react", "github.com/jackc/pgx/v5"]).technologies;
  expect([golang, postgres]).toEqual([1, 1]);
  expect(react).toBeLessThan(0.1);
});
