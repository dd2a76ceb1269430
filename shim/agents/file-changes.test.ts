import { join } from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { changesIn } from "./file-changes.ts";

test("a leading @ is part of a path only if such a name exists", () => {
  const cwd = tree({ "@types/global.d.ts": "" });
  const paths = ["@types/new.d.ts", "@src/a.ts"].map((path) => changesIn("write", { path }, cwd)[0].path);
  expect(paths).toEqual([join(cwd, "@types/new.d.ts"), join(cwd, "src/a.ts")]);
});
