import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { recoverFolders, replaceFolder } from "./folders.ts";

test("removeTree takes read-only subfolders, and follows no link", () => {
  const root = tree({ "gone/a/b/file": "", "gone/a/out": { link: "../../kept" }, "kept/file": "" });
  for (const folder of ["gone/a/b", "gone/a", "kept"]) fs.chmodSync(join(root, folder), 0o500);
  // Permissions do not bind root.
  const script = `import { removeTree } from ${JSON.stringify(join(import.meta.dirname, "folders.ts"))};
    if (process.getuid() === 0) process.setuid(65534);
    removeTree("gone");`;
  if (process.getuid() === 0) execFileSync("chown", ["-Rh", "65534", root]);
  execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: root });
  expect(fs.readdirSync(root, { recursive: true })).toEqual(["kept", "kept/file"]);
  expect(fs.statSync(join(root, "kept")).mode & 0o777).toBe(0o500);
  fs.chmodSync(join(root, "kept"), 0o700);
});

test("a build that fails changes nothing", () => {
  const root = tree({ "it/old": "" });
  const build = (fresh) => {
    fs.writeFileSync(join(fresh, "half"), "");
    throw new Error("No room");
  };
  expect(() => replaceFolder(join(root, "it"), build)).toThrow("No room");
  expect(fs.readdirSync(root, { recursive: true })).toEqual(["it", "it/old"]);
});

test("an old folder whose place was taken after a kill is kept and named", () => {
  const root = tree({ ".it.swap-abc123/old/.env": "", ".it.swap-abc123/new/file": "", "it/other": "" });
  expect(recoverFolders(root)).toEqual([join(root, ".it.swap-abc123/old")]);
  expect(fs.existsSync(join(root, ".it.swap-abc123/old/.env"))).toBe(true);
});
