// Each folder in fixtures/formats is what a release stored, by scripts/write-fixture.ts. All must go on opening.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { shortHash } from "../shared/digest.ts";
import { unpackArchive } from "../shared/records/archive.ts";
import { restore } from "../shim/manage/backup/backup.ts";
import { readLock } from "../shim/manage/pull/lockfile.ts";
import { ROOT, supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { countIn } from "./support/model-mock.ts";
import { faults, startProxy } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { openAgent } from "./support/sessions.ts";
import { sidecarAt } from "./support/sidecar.ts";
import { sql } from "./support/storage.ts";
import { openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const FIXTURES = path.join(ROOT, "test/fixtures/formats");
const REFUSAL = /has format 99, and this release of Sluice reads up to format \d+. Upgrade/;

const edit = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
const asNewer = (text) => text.replace(/(format"?: ?)\d+/, "$199");

describe.each(fs.readdirSync(FIXTURES))("what release %s stored", (release) => {
  const hasTeams = Number(release) >= 3;

  /** A copy of it, logged in to a Worker that is down, so that only what is stored can answer. */
  async function unpack() {
    const [root, worker] = [tree(), Object.assign(await startProxy(), { fault: faults.drop })];
    onTestFinished(worker.close);
    const at = (name) => path.join(root, name);
    fs.cpSync(path.join(FIXTURES, release), root, { recursive: true });
    for (const file of fs.globSync(at("**/*.{json,jsonl}"))) {
      edit(file, (text) =>
        text.replaceAll("{root}/home/.sluice", at("home")).replaceAll("{root}", root).replaceAll("{url}", worker.url),
      );
    }
    const keys = hasTeams ? [worker.url, "fixture"] : [worker.url];
    fs.renameSync(at("home/cache/team"), at(`home/cache/team-${keys.map(shortHash).join("-")}`));
    return { root, at };
  }

  test.each(["the Worker's storage", "a backup"])("opens whole: %s", async (what) => {
    const { at } = await unpack();
    const data = tree();
    if (what !== "a backup") execFileSync("tar", ["xzf", at("server.tar.gz"), "-C", data]);
    const { client, call } = await openTeam({ data });
    if (what === "a backup") await restore(client, at("backup"), false, () => {});

    const { changes, policy } = await client.changesSince();
    expect(changes.get("deploy")).toMatchObject({ version: 3, restores: 1 });
    expect(policy).toMatchObject({ views: [{ name: "ops" }], revocations: [{ version: 2, reason: "Wrong" }] });
    const { snapshot } = readLock(at("sluice-lock.json")).skills.get("deploy");
    expect(await unpackArchive(await client.download(snapshot), snapshot)).toMatchObject([
      { path: "SKILL.md", executable: false },
      { path: "run.sh", executable: true },
    ]);
    expect((await call("POST", "/v1/decisions", { body: { task: "slow Postgres" } })).json.picks[0].name).toBe(
      "postgres",
    );
    expect((await client.backupPage("usage")).rows).toContainEqual(
      expect.objectContaining({ name: "deploy", named: 1 }),
    );
    expect((await client.listTokens()).tokens[0]).toMatchObject({ name: "author", role: "contributor" });
    expect((await client.belongings("author")).submissions).toEqual([{ id: 1, name: "deploy" }]);
    if (hasTeams) {
      expect(changes.get("fraud")).toMatchObject({ version: 1, owner: "payments", private: true });
      expect(policy.scopes).toMatchObject([{ name: "fraud" }]);
      expect((await client.team("payments")).members).toMatchObject([{ name: "pay-lead", isMaintainer: true }]);
      expect((await call("GET", "/v1/feedback")).bytes.toString()).toContain("Useful");
    }
    expect((await client.listShares()).shares).toMatchObject([{ view: "ops" }]);
    expect((await client.audit({ target: "deploy" })).entries).toHaveLength(5);
    expect((await client.decide({ ids: [1], verdict: "approve" })).reviews).toMatchObject([{ version: 4 }]);
  });

  test.runIf(release === "1")(
    "an upgrade keeps a name's revocation, and puts right what was live by mistake",
    async () => {
      const { at } = await unpack();
      const data = tree();
      execFileSync("tar", ["xzf", at("server.tar.gz"), "-C", data]);
      sql(data, "INSERT INTO revocations VALUES ('postgres', 0, 'Old', '2026-01-01T00:00:00.000Z', 'admin')");
      const { client } = await openTeam({ data });
      expect((await client.changesSince()).changes.get("postgres")).toBeNull();
      expect(await client.unrevoke("postgres")).toMatchObject({ version: 1 });
    },
  );

  test.runIf(release === "1")("an upgrade stops offering a skill whose opt-out was misread", async () => {
    const { at } = await unpack();
    // The fixture has no such skill, so one is put into its bucket, and into its database as that release stored it.
    const scratch = await openTeam();
    await scratch.publish({
      "typo/SKILL.md": "---\ndescription: Feeds llamas.\ndisable-model-invocation: ture\n---\n",
    });
    await scratch.stop();
    const { data } = scratch;
    const row = { ...sql(data, "SELECT * FROM snapshots"), manual_only: 0 };
    const old = tree();
    execFileSync("tar", ["xzf", at("server.tar.gz"), "-C", old]);
    fs.rmSync(path.join(data, "do"), { recursive: true });
    fs.cpSync(path.join(old, "do"), path.join(data, "do"), { recursive: true });
    const values = Object.values(row).map((value) => (value === null ? "NULL" : `'${value}'`));
    sql(data, `INSERT INTO snapshots VALUES (${values})`);
    sql(data, `INSERT INTO versions VALUES ('typo', 1, '${row.id}', '2026-01-01', 'admin', NULL, NULL, NULL, 0)`);
    sql(data, `INSERT INTO records VALUES (NULL, 'typo', 1, '${row.id}', 1000, NULL, NULL, 0)`);

    const { call } = await openTeam({ data });
    const changed = async () => (await call("GET", "/v1/records?since=1000")).json.records;
    await expect.poll(changed).toContainEqual(expect.objectContaining({ name: "typo", manualOnly: true }));
    expect((await call("POST", "/v1/decisions", { body: { task: "feed llamas" } })).json.picks).toEqual([]);
  });

  const resume = ({ root, at }) =>
    openAgent("pi", {
      root,
      extensions: [EXTENSION, supportFile("tools-extension.ts")],
      env: { SLUICE_HOME: at("home") },
      args: ["--session", at("session.jsonl")],
    });

  test("opens whole: the login, settings, cache, sidecar and a conversation's entries", async () => {
    const session = await resume(await unpack());
    const request = await session.ask("$deploy and $postgres");
    expect(["One.", "The body of postgres."].map((body) => countIn(request, body))).toEqual([1, 1]);
    const tools = request.tools.map((tool) => tool.function.name);
    expect(["weather_forecast", "stock_price"].map((name) => tools.includes(name))).toEqual([true, false]);
    expect(await session.use("context_search", { query: '"line 200"' })).toContain("200: line 200");
    expect(await session.command("/sidecar stats")).toMatch(
      release === "1" ? /Saved: 0 bytes\n +Not counted: 1 source from an earlier/ : /Saved: [1-9]/,
    );
    expect(await session.command("/sluice views")).toContain("ops (in use)");
    expect(await session.command("/cbrouter status")).toContain("mode: warn (this session)");
  });

  test("a conversation's entry from a later release is named, and passed over", async () => {
    const stored = await unpack();
    edit(stored.at("session.jsonl"), (text) => text.replace(/"sluice-overrides".*/, asNewer));
    const session = await resume(stored);
    await session.ask("hello");
    expect(session.notices()).toContainEqual(expect.stringMatching(REFUSAL));
    expect(await session.command("/cbrouter status")).toContain("mode: enforce (default)");
  });

  async function complaintsOf({ root }) {
    const { team: login, problems, load } = await openWorkspace({ cwd: root });
    return [await load("$deploy"), login?.source.status().failure?.message, ...problems].join("\n");
  }
  async function search({ at }) {
    const sidecar = sidecarAt(at("home/sidecar"), { policy: { retentionDays: 0 } });
    onTestFinished(() => sidecar.thread.stop());
    return sidecar.call("list", { global: true });
  }

  test.each([
    ["home/login.json", complaintsOf],
    ["home/config.yml", complaintsOf],
    ["home/cache/*/head.json", complaintsOf],
    ["home/snapshots/deploy-*.json", complaintsOf],
    ["home/sidecar/*/meta.json", search],
    ["sluice-lock.json", async ({ at }) => readLock(at("sluice-lock.json"))],
    ["backup/backup.json", ({ at }) => restore(undefined, at("backup"), false)],
  ])("%s from a later release is refused by name, and left as it is", async (pattern, open) => {
    const stored = await unpack();
    const [file] = fs.globSync(stored.at(pattern));
    edit(file, asNewer);
    const before = fs.readFileSync(file, "utf8");
    const outcome = await open(stored).catch(({ message }) => message);
    expect(outcome).toMatch(REFUSAL);
    expect(outcome).toContain(file);
    expect(fs.readFileSync(file, "utf8")).toBe(before);
  });
});
