import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decide, shelfOf } from "./decide.ts";
import { rank } from "./rank.ts";
import { openSegment } from "./segment.ts";
import { signatureOf } from "./signature.ts";

const skills = [
  { name: "rollback", description: "Undo a release." },
  { name: "releases", description: "Plan a rollback." },
  {
    name: "operations",
    description: "Run things well.",
    signature: signatureOf("Rollback, then check the rollbacks."),
  },
  { name: "hooks", description: "React useEffect patterns." },
  { name: "resume", description: "Rédiger un résumé." },
  { name: "review", description: "代码审查指南" },
  { name: "cpp", description: "Modern C++ builds." },
  { name: "dotnet", description: "Modern C# builds." },
];
const names = (task, cut = { limit: 12, threshold: 0.01 }) =>
  decide([shelfOf(skills)], task, cut).map(({ item }) => item.name);

test("a word counts most in the name, then the description, then the body", () => {
  const matches = rank([shelfOf(skills)], "Rolling? No: rollbacks", 3);
  expect(matches.map(({ item }) => item.name)).toEqual(["rollback", "releases", "operations"]);
  expect(matches[0].words).toEqual(["rollbacks"]);
});

test.each([
  ["the effect fires twice", "hooks"],
  ["USEEFFECT", "hooks"],
  ["rediger", "resume"],
  ["请帮我审查一下", "review"],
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

test("a signature is the 64 most frequent stems", () => {
  expect(signatureOf("Deploy, then check the deployment in 2024.")).toBe("deploy:2 check:1");
  const body = Array.from({ length: 100 }, (_, n) => `w${n} `.repeat(n + 1)).join("");
  expect(signatureOf(body).split(" ")).toEqual(Array.from({ length: 64 }, (_, n) => `w${99 - n}:${100 - n}`));
});

test("scores do not depend on how documents are split into segments, or on storing them", () => {
  const text = fc
    .array(fc.constantFrom("alpha", "beta", "gamma", "delta", "constructor"), { maxLength: 6 })
    .map((words) => words.join(" "));
  const documents = fc.array(fc.record({ name: text, description: text, signature: text.map(signatureOf) }), {
    maxLength: 12,
  });
  const stored = (items) => ({ segment: openSegment(shelfOf(items).segment.bytes.slice()), itemOf: (at) => items[at] });
  fc.assert(
    fc.property(documents, fc.nat(12), text, (items, cut, task) => {
      expect(rank([stored(items.slice(0, cut)), stored(items.slice(cut))], task, 5)).toEqual(
        rank([shelfOf(items)], task, 5),
      );
    }),
  );
});
