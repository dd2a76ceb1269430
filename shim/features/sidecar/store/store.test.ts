import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { ROOT } from "../../../../test/support/files.ts";
import { tree } from "../../../../test/support/scratch.ts";
import { logOf, sidecarAt } from "../../../../test/support/sidecar.ts";
import { SidecarThread } from "../thread/client.ts";
import { Chunker } from "./chunker.ts";

const PROCESS = path.join(ROOT, "test/support/sidecar-process.ts");
const thread = new SidecarThread();
afterAll(() => thread.stop());

const open = (options, folder = path.join(tree(), "sidecar")) => sidecarAt(folder, { thread, ...options });
const namesIn = ({ folder }) => (fs.existsSync(folder) ? fs.readdirSync(folder).sort() : []);
function age({ folder }, { sourceId }, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(path.join(folder, sourceId, "text"), then, then);
}

test("chunks are the whole text, of at most 4 KiB, and split no character", () => {
  const piece = fc.tuple(fc.constantFrom("é", "語", "😀", "word ", "a\n", "\n\n"), fc.nat(3000));
  return fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const texts = pieces.map(([unit, count]) => unit.repeat(count));
      const chunker = new Chunker();
      for (const text of texts) chunker.write(Buffer.from(text).toString("latin1"));
      chunker.end();
      const whole = Buffer.from(texts.join(""));
      const chunks = chunker.offsets.map((offset, at) =>
        whole.subarray(offset, chunker.offsets[at + 1] ?? chunker.bytes),
      );
      expect(chunks.map(String).join("") === texts.join("")).toBe(true);
      expect(chunks.every(({ length }) => length <= 4096)).toBe(true);
    }),
  );
});

test("an export is the redacted bytes, and overwrites nothing", async () => {
  const bytes = (secret) =>
    Buffer.concat([Buffer.from(`\ufeff${logOf(500)}\r\nPASSWORD=${secret}\n\x1b[1m語`), Buffer.from([0xff, 0, 0xc3])]);
  const project = tree({ "host.log": bytes("hunter2"), "notes.txt": "mine" });
  const at = (name) => path.join(project, name);
  const sidecar = open({ scope: { project } });
  const { sourceId: source_id } = await sidecar.capture(
    { file: at("host.log") },
    { input: "login --password hunter2" },
  );

  await sidecar.call("export", { source_id, file_path: "out/all.log" });
  expect(fs.readFileSync(at("out/all.log"))).toEqual(bytes("[REDACTED:password]"));
  const [, part] = /to (.*)$/.exec(await sidecar.call("export", { source_id, chunk_id: 1 }));
  expect(fs.readFileSync(part, "utf8")).toMatch(/^\ufeffstep 1 [\s\S]{3000,4096}planned\n$/);
  await expect(sidecar.call("export", { source_id, file_path: "notes.txt" })).rejects.toThrow(/exists and was left/);
  expect(fs.readFileSync(at("notes.txt"), "utf8")).toBe("mine");

  for (const file of [sidecar.folder, ...fs.globSync(`${sidecar.folder}/**/*`)]) {
    expect(fs.statSync(file).mode & 0o077).toBe(0);
    if (fs.statSync(file).isFile()) expect(fs.readFileSync(file, "latin1")).not.toContain("hunter2");
  }
  expect(fs.readFileSync(at("host.log"), "utf8")).not.toContain("hunter2");

  fs.writeFileSync(path.join(sidecar.folder, source_id, "text"), bytes("[REDACTED:passw0rd]"));
  await expect(sidecar.call("export", { source_id })).rejects.toThrow(/has been altered/);
});

test("scope holds even with a source's id, and identical text in one scope is one source", async () => {
  const mine = open();
  const { sourceId: source_id } = await mine.capture(logOf(400));
  expect((await mine.capture(logOf(400))).sourceId).toBe(source_id);
  for (const scope of [{ session: "two" }, { project: "/other" }]) {
    const other = open({ scope }, mine.folder);
    for (const name of ["search", "get", "export", "list", "purge"]) {
      await expect(other.call(name, { source_id, query: "build", chunk_id: 1 })).rejects.toThrow(/No source/);
    }
    expect(await other.call("list", { session_id: "one", project_path: "/project" })).toMatch(/^0 sources/);
    expect(await other.search("build")).toMatch(/^No match/);
    expect(await other.search("build", { global: true })).toContain(source_id);
  }
  expect(namesIn(mine)).toEqual([source_id]);
});

test("each write removes what has expired, then the oldest over the cap", async () => {
  const sidecar = open({ policy: { maxBytes: 130_000 } });
  const capture = (name) => sidecar.capture(logOf(1000, { 1: name }));
  age(sidecar, await capture("expired"), 8);
  const oldest = await capture("oldest");
  expect(namesIn(sidecar)).toEqual([oldest.sourceId]);
  age(sidecar, oldest, 1);
  const kept = [(await capture("second")).sourceId, (await capture("third")).sourceId].sort();
  expect(namesIn(sidecar)).toEqual(kept);

  await expect(sidecar.capture(logOf(5000))).rejects.toThrow(/does not fit under the sidecar's size cap/);
  // This text fits, and its index does not.
  await expect(sidecar.capture(logOf(3250))).rejects.toThrow(/does not fit/);
  expect(namesIn(sidecar)).toEqual(kept);
});

test("a purge with no filter takes only what is older than the retention period", async () => {
  const sidecar = open();
  const [old, fresh] = [await sidecar.capture(logOf(400)), await sidecar.capture(logOf(401))];
  age(sidecar, old, 8);
  expect(await sidecar.call("list", { older_than_days: 2 })).toMatch(new RegExp(`^1 source.*\n${old.sourceId}`));
  expect(await sidecar.call("purge")).toMatch(/^Purged 1 source older than 7 days/);
  expect(namesIn(sidecar)).toEqual([fresh.sourceId]);
});

test("a damaged index is rebuilt from the text", async () => {
  const { folder, capture } = open();
  const damages = [
    () => "",
    (bytes) => bytes.subarray(0, 3000),
    (bytes) => bytes.fill(7, 2048),
    (bytes) => bytes.fill(0, 0, 20),
  ];
  const files = new Map();
  for (const [n, damage] of damages.entries()) {
    const file = path.join(folder, (await capture(logOf(900, { 5: `needles ${n}` }))).sourceId, "index.sqlite");
    files.set(file, fs.readFileSync(file));
    fs.writeFileSync(file, damage(fs.readFileSync(file)));
  }
  const fresh = sidecarAt(folder);
  expect((await fresh.search("needle")).match(/line 5\n/g)).toHaveLength(damages.length);
  await fresh.thread.stop();
  for (const [file, bytes] of files) expect(fs.readFileSync(file).equals(bytes)).toBe(true);
});

test("output past 256 MiB is refused, and an abort or a dead thread leaves no source", async () => {
  const sidecar = open();
  const file = path.join(tree({ huge: "" }), "huge");
  fs.truncateSync(file, 256 * 2 ** 20 + 1);
  await expect(sidecar.capture({ file })).rejects.toThrow("over the sidecar's limit of 256 MiB");

  const output = logOf(1000).repeat(3000);
  const controller = new AbortController();
  const aborted = sidecar.capture(output, { signal: controller.signal });
  await expect.poll(() => namesIn(sidecar), { interval: 5 }).toHaveLength(1);
  controller.abort();
  await expect(aborted).rejects.toThrow(/abort/);
  await expect.poll(() => namesIn(sidecar)).toEqual([]);

  const orphaned = expect(sidecar.capture(output)).rejects.toThrow(/thread stopped/);
  await thread.stop();
  await orphaned;
  expect(await sidecar.call("list")).toMatch(/^0 sources/);
});

test("kill -9 in the middle of a write leaves no half source, and the leftovers are swept", async () => {
  const sidecar = open();
  const file = path.join(tree({ big: logOf(1000).repeat(3000) }), "big");
  const child = spawn(process.execPath, [PROCESS, sidecar.folder, "one", file]);
  const written = () => fs.globSync(`${sidecar.folder}/.*/text`).map((text) => fs.statSync(text).size)[0] ?? 0;
  await expect.poll(written, { interval: 5 }).toBeGreaterThan(0);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(await sidecar.call("list", { global: true })).toMatch(/^0 sources/);

  age(sidecar, { sourceId: namesIn(sidecar)[0] }, 1);
  const { sourceId } = await sidecar.capture(logOf(400));
  expect(namesIn(sidecar)).toEqual([sourceId]);
});

test("eight processes that capture, search and purge at once lose nothing", async () => {
  const sidecar = open();
  const names = [..."abcdefgh"];
  await Promise.all(names.map((name) => promisify(execFile)(process.execPath, [PROCESS, sidecar.folder, name])));
  expect(await sidecar.call("list", { global: true })).toMatch(/^24 sources/);
  for (const name of names) {
    const found = (await sidecar.search(`${name}x*`, { global: true })).match(/(?<=^400: ).*/gm);
    expect(found.sort()).toEqual([0, 2, 4].map((round) => `${name}x${round}`));
  }
});
