import { expect, test } from "vitest";
import { bestOfKept } from "./kept-searches.ts";
import { parseTask } from "./query.ts";
import { lexiconOf, shelfOf } from "./rank.ts";

const skills = Array.from({ length: 30 }, (_, n) => ({ name: `s${n}`, description: `deploy ${"app ".repeat(n)}` }));
const search = { key: "deploy", query: () => parseTask("deploy"), limit: 2 };
const namesIn = (...shelves) => bestOfKept(shelves, lexiconOf(shelves), search).map(({ item }) => item.name);

test("a kept search follows the items that are wanted now, however far down they are", () => {
  const { segment } = shelfOf(skills);
  const from = (first) => ({ segment, itemOf: (key) => (key >= first ? skills[key] : undefined) });
  expect([0, 3, 25, 0].map((first) => namesIn(from(first)).join())).toEqual(["s0,s1", "s3,s4", "s25,s26", "s0,s1"]);
});

test("a kept search is made again when the segments change", () => {
  const shelf = shelfOf(skills);
  expect(namesIn(shelf)).toEqual(["s0", "s1"]);
  expect(namesIn(shelf, shelfOf([{ name: "deploy", description: "deploy" }]))).toEqual(["deploy", "s0"]);
});

test("people with different private shelves each find their own, among the common ones", () => {
  const skill = (name, description) => ({ name, description });
  const others = Array.from({ length: 200 }, (_, n) => skill(`other${n}`, `About topic${n}.`));
  const common = shelfOf([...others, skill("deploy", "Deploy a service."), skill("notes", "Notes, and a deploy log.")]);
  const found = (name) => {
    const shelves = [common, { ...shelfOf([skill(`deploy-${name}`, "Ship it.")]), isRestricted: true }];
    const search = { key: "deploy", query: () => parseTask("deploy"), limit: 5 };
    return bestOfKept(shelves, lexiconOf(shelves), search).map(({ item }) => item.name);
  };
  expect([found("pay"), found("web")]).toEqual([
    ["deploy", "deploy-pay", "notes"],
    ["deploy", "deploy-web", "notes"],
  ]);
});
