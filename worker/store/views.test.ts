import { expect, test } from "vitest";
import { termsIn } from "./views.ts";

test("a View that an earlier release stored keeps its members, and gains none", () => {
  const stored = { tags: ["C", "!Web"], names: ["!*-next", "deploy"] };
  expect(termsIn(JSON.stringify(stored))).toEqual({ tags: ["c", "c++", "c#", "web"], names: ["*-next", "deploy"] });
  const today = { tags: ["c"], names: [], except: { tags: [], names: [] } };
  expect(termsIn(JSON.stringify(today))).toEqual({ tags: ["c"], names: [] });
});
