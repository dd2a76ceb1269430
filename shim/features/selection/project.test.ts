import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../../test/support/scratch.ts";
import { readProject } from "./project.ts";

const needing = (name) => JSON.stringify({ dependencies: { [name]: "1" } });
const stackOf = async (folder) => Object.keys((await readProject(folder)).technologies).sort();

test("a subfolder has its own files and the manifests above it, and not its neighbours'", async () => {
  const root = tree({
    ".git/HEAD": "",
    "package.json": Buffer.from(`\ufeff${needing("vitest")}`, "utf16le"),
    "apps/web/package.json": `\ufeff${needing("vue")}`,
    "apps/web/node_modules/a/package.json": needing("react"),
    "apps/api/go.mod": "module api",
  });
  expect(await stackOf(path.join(root, "apps/web"))).toEqual(["javascript", "vitest", "vue"]);
});

test("no link is followed, and a folder that has gone is an empty project", async () => {
  const [root, outside] = [tree({ "main.go": "" }), tree({ "package.json": needing("react") })];
  fs.symlinkSync(outside, path.join(root, "linked"));
  fs.symlinkSync(path.join(outside, "package.json"), path.join(root, "package.json"));
  expect(await stackOf(root)).toEqual(["golang"]);
  expect(await stackOf(path.join(root, "gone"))).toEqual([]);
});

test("what lies past the bound is not read", async () => {
  const near = Array.from({ length: 160 }, (_, n) => [`a${n}/main.go`, ""]);
  expect(await stackOf(tree({ ...Object.fromEntries(near), "z/package.json": needing("react") }))).toEqual(["golang"]);
});
