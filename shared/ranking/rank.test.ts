import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cutAt } from "../selection/judge.ts";
import { selectWithoutModel } from "../selection/select.ts";
import { rank, shelfOf } from "./rank.ts";
import { openSegment } from "./segment.ts";
import { signatureOf } from "./signature.ts";

const decide = (shelves, task, { limit, ...cut }) =>
  selectWithoutModel({ task, rank: (count) => rank(shelves, task, count), judge: cutAt(cut), limit }).picks;

const skills = [
  { name: "rollback", description: "Undo a release." },
  { name: "releases", description: "Plan a rollback." },
  {
    name: "operations",
    description: "Run things well.",
    signature: signatureOf({ body: `${"Other words. ".repeat(400)} Rollback, then check the rollbacks.` }),
  },
  { name: "hooks", description: "React useEffect patterns." },
  { name: "resume", description: "Rédiger un résumé." },
  { name: "review", description: "代码审查指南" },
  { name: "deploy-ja", description: "デプロイの手順" },
  { name: "pytest", description: "Fixtures." },
  { name: "clusters", description: "Kubernetes." },
  {
    name: "pager",
    description: "On call.",
    signature: signatureOf({ body: "", examples: ["woken at night by alerts"] }),
  },
  { name: "cpp", description: "Modern C++ builds." },
  { name: "dotnet", description: "Modern C# builds." },
];
const names = (task, cut = { limit: 12, threshold: 0.01 }) =>
  decide([shelfOf(skills)], task, cut).map(({ item }) => item.name);

test("a word counts most in the name, then the description, then the body", () => {
  const matches = rank([shelfOf(skills)], "No: rollbacks", 3);
  expect(matches.map(({ item }) => item.name)).toEqual(["rollback", "releases", "operations"]);
  expect(matches[0].why()).toBe("matches rollbacks");
});

test.each([
  ["the effect fires twice", "hooks"],
  ["USEEFFECT", "hooks"],
  ["rediger", "resume"],
  ["请帮我审查一下", "review"],
  ["本番にデプロイして", "deploy-ja"],
  ["a test", "pytest"],
  ["k8s", "clusters"],
  ["an alert has woken me", "pager"],
  ["C++", "cpp"],
  ["c#", "dotnet"],
])("%j finds %s alone", (task, name) => {
  expect(names(task)).toEqual([name]);
});

test("a task of stop words picks nothing, and threshold 0 leaves only the limit", () => {
  expect(names("what is this about?")).toEqual([]);
  expect(names("what is this about?", { limit: 5, threshold: 0 })).toHaveLength(5);
  expect(rank([shelfOf([])], "anything", 5)).toEqual([]);
});

test("words side by side, telling words and opening words each count for more", () => {
  const first = (task, ...descriptions) =>
    rank([shelfOf(descriptions.map((description) => ({ name: "", description })))], task, 1)[0].item.description;
  expect(first("error budget", "error rate budget", "rate error budget")).toBe("rate error budget");
  expect(first("tomorrow kafka", "tomorrow", "kafka")).toBe("kafka");
  expect(first(`kafka ${"filler ".repeat(50)} redis`, "redis", "kafka")).toBe("kafka");
});

test("a signature is the 128 most frequent stems, with the opening and the headings counted again", () => {
  const body = "# Deploy\nThen check it in 2024.";
  expect(signatureOf({ body, examples: ["shipping to prod"] })).toBe("deploy:3 check:2\nship prod");
  const many = Array.from({ length: 200 }, (_, n) => `w${n} `.repeat(n + 1)).join("");
  expect(signatureOf({ body: many }).split(" ")).toEqual(
    Array.from({ length: 128 }, (_, n) => `w${199 - n}:${200 - n}`),
  );
});

test("scores do not depend on how documents are split into segments, or on storing them", () => {
  const text = fc
    .array(fc.constantFrom("alpha", "beta", "gamma", "delta", "constructor"), { maxLength: 6 })
    .map((words) => words.join(" "));
  const documents = fc.array(
    fc.record({ name: text, description: text, signature: text.map((body) => signatureOf({ body })) }),
    {
      maxLength: 12,
    },
  );
  const stored = (items) => ({ segment: openSegment(shelfOf(items).segment.bytes.slice()), itemOf: (at) => items[at] });
  return fc.assert(
    fc.property(documents, fc.nat(12), text, (items, cut, task) => {
      const explained = (shelves) => rank(shelves, task, 5).map((match) => ({ ...match, why: match.why() }));
      expect(explained([stored(items.slice(0, cut)), stored(items.slice(cut))])).toEqual(explained([shelfOf(items)]));
    }),
  );
});

test("a restricted shelf ranks as any other, whoever searched before", () => {
  const shelf = (...descriptions) => shelfOf(descriptions.map((description) => ({ name: description, description })));
  const common = shelf("deploy a release", "refund a payment", "write a changelog");
  const scores = (shelves) => rank(shelves, "refund the release", 5).map(({ item, score }) => [item.name, score]);
  const own = [shelf("refund a chargeback"), shelf("release notes", "audit a ledger")];
  const expected = own.map((one) => scores([common, one]));
  for (const at of [0, 1, 0]) expect(scores([common, { ...own[at], isRestricted: true }])).toEqual(expected[at]);
});
