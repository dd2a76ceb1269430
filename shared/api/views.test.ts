import { expect, test } from "vitest";
import { foldTag } from "../records/tags.ts";
import { storedTerms, viewFilter } from "./views.ts";

const RECORDS = [
  { name: "cmake", tags: ["C++"] },
  { name: "linq", tags: ["C#"] },
  { name: "malloc", tags: ["c"] },
  { name: "react", tags: ["#Web"] },
  { name: "react-next", tags: ["web", "beta"] },
].map(({ name, tags }) => ({ name, tags: tags.map(foldTag) }));

test.each([
  [{ tags: ["c++"] }, "cmake"],
  [{ tags: ["#C#", "C"] }, "linq malloc"],
  [{ tags: ["#web", "!beta"] }, "react"],
  [{ tags: ["web"], names: ["'!*-next'"] }, "react"],
  [{ names: ["!react*", "!Linq"] }, "cmake malloc"],
  [{ names: ["!"] }, ""],
])("a View of %j holds %s", (terms, members) => {
  const held = RECORDS.filter(viewFilter(storedTerms({ tags: [], names: [], ...terms })));
  expect(held.map(({ name }) => name).join(" ")).toBe(members);
});
