import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { withLock } from "./lock.ts";

test("processes on Node and Bun take turns, starting from a lock whose holder was killed", async () => {
  const folder = tree();
  const path = join(folder, "count");
  writeFileSync(path, "0");
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 1, 1);
  const script = join(tree(), "count.mjs");
  writeFileSync(
    script,
    `import { readFile, writeFile } from "node:fs/promises";
    import { withLock } from ${JSON.stringify(join(import.meta.dirname, "lock.ts"))};
    const path = process.argv[2];
    const add = async () => writeFile(path, String(Number(await readFile(path, "utf8")) + 1));
    await Promise.all([1, 2, 3, 4, 5].map(() => withLock(path, add)));`,
  );
  const bun = join(import.meta.dirname, "../../node_modules/.bin/bun");
  await Promise.all(
    [process.execPath, bun, process.execPath, bun].map((it) => promisify(execFile)(it, [script, path])),
  );
  expect(readFileSync(path, "utf8")).toBe("20");
  expect(readdirSync(folder)).toEqual(["count"]);
});

test("a wait has a limit, and work that fails frees the lock", async () => {
  const path = join(tree(), "not", "there");
  const nested = withLock(path, () => withLock(path, async () => {}, 50));
  await expect(nested).rejects.toThrow(`Another Sluice process has been using ${path}`);
  expect(await withLock(path, async () => "free", 0)).toBe("free");
});
