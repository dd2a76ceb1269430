import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ApiClient } from "../shim/manage/client.ts";
import { publishTree } from "../shim/manage/publish/publish.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { ROOT, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";

const PATIENCE = { timeout: 60_000 };

async function serve(home, args) {
  const env = { PATH: process.env.PATH, HOME: home };
  const child = spawn(process.execPath, [...args, "--json"], { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const [printed] = await once(child.stdout, "data");
  const { url, token } = JSON.parse(printed);
  const isUp = () => fetch(`${url}/healthz`).then(Boolean, () => false);
  return { child, isUp, port: new URL(url).port, client: new ApiClient({ url, token }) };
}

const filesWith = (folder, word) =>
  fs
    .globSync(path.join(folder, ".sluice/server/**"))
    .filter((file) => fs.statSync(file).isFile() && fs.readFileSync(file).includes(word));

async function publishAndErase(client, name, word) {
  await publishTree(client, tree({ [`${name}/SKILL.md`]: skill(name, `Uses ${word}.`, word) }), { onProgress() {} });
  await client.erase(name, { version: 1 });
}

test("serve refuses a second on its data, and after a kill -9 of it or its launcher frees the port and loses only what was erased", async () => {
  const home = tree();
  const first = await serve(home, [SLUICE, "serve", "--port", "0"]);
  const second = await sluice(["serve", "--port", "0"], { home });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("Another `sluice serve` is using") });

  await first.client.saveView("kept", { names: ["*"], tags: [], isDefault: false });
  await publishAndErase(first.client, "first", "xylqz");
  const head = await first.client.head();
  first.child.kill("SIGKILL");
  await expect.poll(first.isUp, PATIENCE).toBe(false);
  expect(filesWith(home, "xylqz")).not.toEqual([]);

  const again = await serve(home, [path.join(ROOT, "scripts/run.mjs"), "node", SLUICE, "serve", "--port", first.port]);
  expect(head.revision).toBeGreaterThan(0);
  expect(await again.client.head()).toMatchObject({ catalog: head.catalog, revision: head.revision });
  expect(filesWith(home, "xylqz")).toEqual([]);
  await publishAndErase(again.client, "second", "qzlyx");
  again.child.kill("SIGKILL");
  await expect.poll(again.isUp, PATIENCE).toBe(false);
  await expect.poll(() => filesWith(home, "qzlyx"), PATIENCE).toEqual([]);
});
