import { randomBytes } from "node:crypto";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { unpackArchive } from "../shared/records/archive.ts";
import { ApiClient } from "../shim/manage/client.ts";
import { publishTree } from "../shim/manage/publish/publish.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { faults, startProxy } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => team.stop());

const options = { dryRun: false, onProgress() {} };
const names = (list) => list.map(({ name }) => name).sort();
const recordOf = async (name) => (await team.call("GET", `/v1/records/${name}`)).json;

async function filesOf(name) {
  const { snapshot } = await recordOf(name);
  return unpackArchive(await team.client.download(snapshot), snapshot);
}

test("only a change makes a version, and no snapshot is uploaded twice", async () => {
  const one = { "v/SKILL.md": skill("v"), "v/run.sh": "echo" };
  const two = { ...one, "v/run.sh": { script: "echo" } };
  expect(await team.publish(one, { dryRun: true })).toMatchObject({ new: [{ name: "v" }], uploaded: { snapshots: 0 } });
  expect(await team.publish(one)).toMatchObject({ new: [{ version: 1 }], uploaded: { snapshots: 1 } });
  expect(await team.publish(one)).toMatchObject({ unchanged: [{ version: 1 }], uploaded: { snapshots: 0 } });
  expect(await team.publish(two)).toMatchObject({ changed: [{ version: 2 }], uploaded: { snapshots: 1 } });
  expect(await team.publish(one)).toMatchObject({ changed: [{ version: 3 }], uploaded: { snapshots: 0 } });
  await team.client.remove("v");
  expect(await team.publish(one)).toMatchObject({ new: [{ version: 4 }] });

  const { json } = await team.call("GET", "/v1/records/v/versions?before=4&limit=2");
  expect(json).toMatchObject({ versions: [{ version: 3, publishedBy: "(admin secret)" }, { version: 2 }], more: true });
});

test("a typo does not hand a name to a rival, and a stray PROMPT.md does not swallow a repository", async () => {
  const report = await team.publish({
    "PROMPT.md": "Build the thing.",
    "ship/SKILL.md": '---\nname: "ship\n---\n',
    "ship-old/SKILL.md": skill("ship"),
    "resources/kept/SKILL.md": skill("kept"),
    "resources/kept/.env~": "KEY=1",
    ".venv/lib/other/SKILL.md": skill("other"),
  });
  expect(names(report.new)).toEqual(["kept"]);
  expect(report.refused.at(-1).message).toMatch(/"ship" goes to .*ship\/SKILL.md/);
  expect(report.warnings[0].message).toMatch(/Give a Prompt its own folder/);
  expect((await filesOf("kept")).map((file) => file.path)).toEqual(["SKILL.md"]);
});

test("a publish outlasts a blip, and an outage still leaves a report of what landed", async () => {
  const proxy = await startProxy(team.url);
  let uploads = 0;
  proxy.fault = (req, res, pass) => {
    const isDown = req.url === "/v1/snapshots" && (++uploads === 1 || req.headers["content-length"] < 5000);
    return isDown ? faults.html(502)(req, res) : pass();
  };
  const report = await publishTree(new ApiClient({ url: proxy.url, token: ADMIN }), tree(fillerSkills(101)), options);
  proxy.close();
  expect(report.new).toHaveLength(100);
  expect(report.error).toMatchObject({ code: "unreachable", message: expect.stringMatching(/502.*run it again/) });
});

test("a base from the future is a conflict, and a page with more after it is never current", async () => {
  await expect(team.client.publish({ base: 1e6, records: [] })).rejects.toThrow(/ahead of the catalog/);
  const headers = { "If-None-Match": (await team.call("GET", "/v1/records?limit=1")).headers.get("ETag") };
  expect((await team.call("GET", "/v1/records?since=1", { headers })).status).toBe(200);
});

test("a publish that someone got ahead of is refused for that record alone", async () => {
  const proxy = await startProxy(team.url);
  const rival = Promise.withResolvers();
  proxy.fault = (req, _, pass) => (req.url === "/v1/snapshots" ? rival.promise.then(pass) : pass());
  const files = { "raced/SKILL.md": skill("raced", "Slow."), "calm/SKILL.md": skill("calm") };
  const slow = publishTree(new ApiClient({ url: proxy.url, token: ADMIN }), tree(files), options);
  await expect.poll(() => proxy.paths).toContain("/v1/snapshots");
  await team.publish({ "raced/SKILL.md": skill("raced", "Quick.") });
  rival.resolve();

  const report = await slow;
  proxy.close();
  expect(names(report.new)).toEqual(["calm"]);
  expect(report.refused).toMatchObject([
    { name: "raced", message: expect.stringMatching(/published version 1 of "raced" after/) },
  ]);
  expect(await recordOf("raced")).toMatchObject({ version: 1, description: "Quick." });
});

test("a tree of real files: what can be read lands, and the rest is reported by path", async () => {
  const root = tree({
    "outside/SKILL.md": skill("outside"),
    "outside/secret.txt": "secret",
    "t/My Windows Skill/skill.md": "\ufeff\r\n---\r\ndescription: Use when: on Windows\r\n---\r\nText\r\n",
    "t/shared/linked.md": skill("linked"),
    "t/linked/SKILL.md": { link: "../shared/linked.md" },
    "t/.agents/routes/ROUTER.md": skill("routes"),
    "t/ask/PROMPT.md": skill("ask"),
    "t/docs/router.md": "A page.",
    "t/parent/SKILL.md": skill("parent"),
    "t/parent/child/SKILL.md": skill("child"),
    "t/parent/templates/SKILL.md": skill("template"),
    "t/pair_a/SKILL.md": skill("pair-a", "Loses."),
    "t/pair-a/SKILL.md": skill("pair-a", "Wins."),
    "t/copy-1/SKILL.md": skill("copied"),
    "t/copy-2/SKILL.md": skill("copied"),
    "t/tie-1/SKILL.md": skill("tied", "One."),
    "t/tie-2/SKILL.md": skill("tied", "Two."),
    "t/broken/SKILL.md": "---\nname: [x\n---\n",
    "t/dangling/SKILL.md": { link: "nowhere" },
    "t/escaping/SKILL.md": { link: "../../outside/SKILL.md" },
    "t/elsewhere": { link: "../outside" },
    "t/tidy/SKILL.md": skill("tidy"),
    "t/tidy/.env": "KEY=1",
    "t/tidy/conf/.env.local": "KEY=1",
    "t/tidy/.env.example": "KEY=",
    "t/tidy/.git/config": "",
    "t/tidy/node_modules/p/SKILL.md": skill("dependency"),
    "t/tidy/alias": { link: ".env" },
    "t/tidy/leak": { link: "../../outside/secret.txt" },
    "t/tidy/loop": { link: ".." },
  });
  const report = await publishTree(team.client, path.join(root, "t"), options);
  const byPath = (findings) =>
    Object.fromEntries(findings.map((item) => [path.relative(`${root}/t`, item.path), item.message]));

  expect(names(report.new)).toEqual([
    "ask",
    "child",
    "copied",
    "linked",
    "my-windows-skill",
    "pair-a",
    "parent",
    "routes",
    "tidy",
  ]);
  expect(byPath(report.refused)).toEqual({
    "broken/SKILL.md": expect.stringContaining("not valid YAML near line 2"),
    "dangling/SKILL.md": expect.stringContaining("leads nowhere"),
    "escaping/SKILL.md": expect.stringContaining("out of the tree"),
    elsewhere: expect.stringContaining("out of the tree"),
    "pair_a/SKILL.md": expect.stringContaining(`${root}/t/pair-a/SKILL.md`),
    "tie-1/SKILL.md": expect.stringContaining("tie-2/SKILL.md"),
    "tie-2/SKILL.md": expect.stringContaining("tie-1/SKILL.md"),
  });
  expect(byPath(report.warnings)["docs/router.md"]).toContain("Rename it to ROUTER.md");
  expect((await filesOf("tidy")).map((file) => file.path)).toEqual([".env.example", "SKILL.md"]);
  expect(await recordOf("my-windows-skill")).toMatchObject({
    description: "Use when: on Windows",
    entryFile: "skill.md",
  });
  expect([(await recordOf("routes")).kind, (await recordOf("ask")).kind]).toEqual(["router", "prompt"]);
  expect((await recordOf("pair-a")).description).toBe("Wins.");
});

test("a record at the limits lands, and one past them is refused before any upload", async () => {
  const many = (folder, count) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/f/${n}`, "x"]));
  const noise = randomBytes(19.9 * 2 ** 20);
  const report = await team.publish({
    "full/SKILL.md": skill("full"),
    "full/noise.bin": noise,
    ...many("full", 1022),
    "heavy/SKILL.md": skill("heavy"),
    "heavy/zeros.bin": Buffer.alloc(20 * 2 ** 20),
    "crowded/SKILL.md": skill("crowded"),
    ...many("crowded", 1024),
  });
  expect([names(report.new), report.uploaded.snapshots]).toEqual([["full"], 1]);
  expect(report.refused.map(({ message }) => message)).toEqual([
    expect.stringContaining("1024 files"),
    expect.stringContaining("20 MiB"),
  ]);
  expect(noise.equals((await filesOf("full")).find((file) => file.path === "noise.bin").bytes)).toBe(true);
});
