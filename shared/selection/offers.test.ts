import * as fc from "fast-check";
import { expect, test } from "vitest";
import { projectOf } from "../evidence/stack.ts";
import { shelfOf } from "../ranking/rank.ts";
import { signatureOf } from "../ranking/signature.ts";
import { parseEntry } from "../records/entry.ts";
import { offerQuestion } from "./offers.ts";
import { select, selectWithoutModel } from "./select.ts";

function skillOf(name, description, more = "") {
  const entry = parseEntry(Buffer.from(`---\ndescription: ${JSON.stringify(description)}\n${more}\n---\n`));
  return { name, description, signature: signatureOf(entry), ...entry.traits };
}

const SKILLS = [
  ...Array.from({ length: 60 }, (_, n) => skillOf(`filler-${n}`, `Concerning topic${n}a and topic${n}b.`)),
  skillOf(
    "code-review",
    "Check a diff for bugs and style before it is merged. Not for writing tests.",
    "negative_examples: [what is a code review]",
  ),
  skillOf("add-feature-flag", "Add a feature flag and roll it out gradually."),
  skillOf("systematic-debugging", "Find the root cause of a bug or error before trying a fix."),
  skillOf("golang-testing", "Write unit tests in Go, with tables and mocks."),
  skillOf("python-testing", "Write unit tests in Python, with fixtures and mocks."),
  skillOf("database-migrations", "Change a database schema safely, with zero downtime."),
  skillOf("query-tuning", "Speed up slow SQL queries with indexes. Do not use for Cassandra."),
  skillOf("ledger", "The accounts.", "when_to_use: When reconciling invoices against payouts."),
  skillOf("house-rules", "House rules.", "paths: ['src/widgets/**/*.{ts,tsx}', '!**/*.stories.tsx']"),
  skillOf("launch-notes", "Write the customer newsletter.", "negative_examples: [write the internal newsletter]"),
  ...["a", "b", "c"].map((copy) =>
    skillOf(`kafka-lag-${copy}`, "Find the Kafka consumer group that lags behind its topic."),
  ),
];
const poolOf = (skills) => ({ shelves: [shelfOf(skills)], describe: (skill) => skill });
const POOL = poolOf(SKILLS);
const GO = projectOf(["go.mod", "main.go"], []);
const PYTHON = projectOf(["pyproject.toml", "app/main.py"], []);

function offered(situation, { told = {}, pool = POOL, ...settings } = {}) {
  const question = offerQuestion(situation, pool, { inFull: new Set(), ...told }, settings);
  const { picks } = selectWithoutModel(question);
  const namesIn = (isNameOnly) =>
    picks.filter(({ nameOnly = false }) => nameOnly === isNameOnly).map(({ item }) => item.name);
  return { full: namesIn(false), named: namesIn(true), why: picks[0]?.why };
}

test.each([
  ["an everyday phrasing", { prompt: "review my changes" }, ["code-review"]],
  ["one that shares no word", { prompt: "look over what I did and tell me if it is ok to merge" }, ["code-review"]],
  ["typos", { prompt: "reveiw my chnages" }, ["code-review"]],
  ["a word used in passing", { prompt: "add a --limit flag" }, []],
  ["common words of another task", { prompt: "add a dry run flag" }, []],
  ["the same words, meant", { prompt: "put it behind a flag and roll it out slowly" }, ["add-feature-flag"]],
  ["what is not to be done", { prompt: "don't review it yet, just rename the variable" }, []],
  ["going on from nothing", { prompt: "ok continue", earlier: ["hello"], project: GO }, []],
  [
    "a request after a huge paste",
    { prompt: `${"    at run (a.js:1:1)\n".repeat(9000)}\nreview my changes` },
    ["code-review"],
  ],
  ["a part of what is excluded", { prompt: "review my changes to the tests" }, ["code-review"]],
  ["a request that a negative example only resembles", { prompt: "do a code review of my changes" }, ["code-review"]],
  ["a negative example of small words", { prompt: "what is a code review?" }, []],
  ["a follow-up to a negative example", { prompt: "yes, do that", earlier: ["write the internal newsletter"] }, []],
  ["small talk", { prompt: "thanks, that looks good" }, []],
  ["a Go project", { prompt: "add tests for this", project: GO }, ["golang-testing"]],
  ["a Python project", { prompt: "add tests for this", project: PYTHON }, ["python-testing"]],
  [
    "a follow-up",
    { prompt: "yes, do that", earlier: ["should we write a migration for the new column?"], project: GO },
    ["database-migrations"],
  ],
  ["a follow-up to nothing", { prompt: "yes, do that", project: GO }, []],
  [
    "a paste",
    {
      prompt: "why?\nTypeError: Cannot read properties of undefined (reading 'id')\n    at flag (src/review.js:3:9)",
      project: GO,
    },
    ["systematic-debugging"],
  ],
  ["two things at once", { prompt: "topic1a topic1b, and also topic2a topic2b" }, ["filler-1", "filler-2"]],
  ["when_to_use", { prompt: "reconcile the invoices against the payouts" }, ["ledger"]],
  ["a skill's own words", { prompt: "speed up the slow queries" }, ["query-tuning"]],
  ["words that it excludes", { prompt: "speed up the slow Cassandra queries" }, []],
  ["a named file", { prompt: "shorten @src/widgets/card/Card.tsx:120" }, ["house-rules"]],
  ["one by its absolute path", { prompt: "shorten /srv/app/src/widgets/a.ts", root: "/srv/app/" }, ["house-rules"]],
  ["a touched file", { prompt: "go on", touched: ["src/widgets/a.ts"] }, ["house-rules"]],
  ["files that the globs leave out", { prompt: "shorten src/widgets/a.stories.tsx and lib/a.ts" }, []],
  ["a request beside a negative example", { prompt: "write the customer newsletter" }, ["launch-notes"]],
])("full offers for %s", (_, situation, full) => {
  expect(offered(situation).full.toSorted()).toEqual(full);
});

test("the evidence is given", () => {
  expect(offered({ prompt: "add tests for this", project: GO }).why).toBe(
    "matches tests; the prompt suggests testing; the work is in golang",
  );
});

test("of near copies one is offered, in either tier, and none once the model has one", () => {
  const prompt = "which Kafka consumer group lags?";
  expect(offered({ prompt })).toMatchObject({ full: ["kafka-lag-a"], named: [] });
  expect(offered({ prompt }, { told: { inFull: new Set(["kafka-lag-b"]) } })).toMatchObject({ full: [], named: [] });
});

test("each of many skills from one template is offered for its own files", () => {
  const rules = (n) => skillOf(`rules-${n}x`, "The conventions that hold in this service.", `paths: services/s${n}/**`);
  const pool = poolOf(Array.from({ length: 600 }, (_, n) => rules(n)));
  expect(offered({ prompt: "go on", touched: ["services/s1/a.go", "services/s599/b"] }, { pool }).full).toEqual([
    "rules-1x",
    "rules-599x",
  ]);
});

test.each([
  [["**/*.{py,go,rs}"], "app/main.py", "continue", "full"],
  [["**/*.{py,go,rs,java,rb}"], "app/main.py", "continue", "named"],
  [["**/*.{py,go,rs,java,rb}"], "app/main.py", "scan for licence headers", "full"],
  [["**/*"], "app/main.py", "continue", "named"],
  [["**/*.{py,go,rs,java,rb}", "Dockerfile"], "Dockerfile", "continue", "full"],
  [["docs/**", "!**/*.{js,ts,py,go,rs}"], "docs/a.md", "continue", "full"],
  [["**/*_test.go", "**/*.spec.{ts,js}", "**/test_*.py", "**/*Test.java"], "a/b_test.go", "continue", "full"],
])("a skill for %j, with %s and %j, is offered as %s", (paths, file, prompt, tier) => {
  const scanner = skillOf("licence-scan", "Find licence headers.", `paths: ${JSON.stringify(paths)}`);
  expect(offered({ prompt, touched: [file] }, { pool: poolOf([...SKILLS, scanner]) })[tier]).toContain("licence-scan");
});

test("a name is given once, and can become a full offer", () => {
  const [prompt, byName] = ["review my changes", new Set(["code-review"])];
  const { score } = offerQuestion({ prompt }, POOL, { inFull: new Set() }, {}).rank(50)[0];
  const threshold = score + 0.01;
  expect(offered({ prompt }, { threshold })).toMatchObject({ full: [], named: ["code-review"] });
  expect(offered({ prompt }, { threshold, told: { byName } })).toMatchObject({ full: [], named: [] });
  expect(offered({ prompt }, { told: { byName } }).full).toEqual(["code-review"]);
});

test("a negative example keeps a skill out of both tiers and out of a small pool, unless every cut is off", () => {
  const prompt = "please write the internal newsletter";
  expect(Object.values(offered({ prompt })).flat()).not.toContain("launch-notes");
  expect(offered({ prompt }, { pool: poolOf(SKILLS.slice(-5, -3)) }).full).toEqual(["house-rules"]);
  expect(offered({ prompt }, { pool: poolOf(SKILLS.slice(-5, -3)), threshold: 0 }).full).toContain("launch-notes");
});

test("a model is asked about the prompt alone, and about candidates that share no word with it", async () => {
  const situation = { prompt: "yes, do that", earlier: ["want a migration for the column?"], project: GO };
  const question = offerQuestion(situation, POOL, { inFull: new Set() }, { hasModel: true });
  const score = async (skills) => ({ scores: skills.map(({ name }) => Number(name === "database-migrations")) });
  const { picks } = await select(question, { score, shortlist: 20, threshold: 0.5, failMode: "closed" });
  expect([question.task, picks.map(({ item }) => item.name)]).toEqual(["yes, do that", ["database-migrations"]]);
});

test("any situation gives probabilities, best first, and no skill twice", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.lorem(),
    fc.constantFrom("review a.ts", "```\nat x.js:1", "constructor __proto__"),
  );
  await fc.assert(
    fc.property(
      text,
      fc.array(text, { maxLength: 3 }),
      fc.array(text, { maxLength: 3 }),
      (prompt, earlier, touched) => {
        const matches = offerQuestion({ prompt, earlier, touched }, POOL, { inFull: new Set() }, {}).rank(50);
        const scores = matches.map(({ score }) => score);
        expect(scores.every((score) => score >= 0 && score <= 1)).toBe(true);
        expect(scores).toEqual(scores.toSorted((a, b) => b - a));
        expect(new Set(matches.map(({ item }) => item)).size).toBe(matches.length);
      },
    ),
  );
});
