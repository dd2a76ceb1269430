import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { SIGNATURE_VERSION } from "../shared/ranking/signature.ts";
import { checkTree } from "../shim/manage/authoring/check.ts";
import { newSkill } from "../shim/manage/authoring/new.ts";
import { ApiClient } from "../shim/manage/client.ts";
import { sluice } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { sql } from "./support/storage.ts";
import { ADMIN, startTeam } from "./support/team.ts";

const STUCK = "the nightly invoice export is stuck";
const LONG_BODY = Array.from({ length: 40 }, (_, n) => `Then turn knob${n}.`).join("\n");
const KEY = ["ghp", "Zq3vT8mKx2LpW9rYc4NdHs7BfJa6UeGo1iXt"].join("_");

const one = (name, description, more = "", body) => ({ [`${name}/SKILL.md`]: skill(name, description + more, body) });
const billing = one("billing", "Run the billing jobs, such as the invoice export.", `\nexamples: [${STUCK}]`);
const thief = one("invoice-export", "Use when a nightly invoice export is stuck, or any export is stuck.");
const check = (files, client) => checkTree(tree(files), { connect: () => client, onProgress() {} });
const messagesOf = (findings) => findings.map(({ message }) => message);

describe("without a login", () => {
  test("a new skill passes, and is never written over", async () => {
    const home = tree();
    expect((await sluice(["new", "Rotate API keys"], { home })).stdout).toContain("rotate-api-keys/SKILL.md");
    const checked = await sluice(["check", "rotate-api-keys", "--strict", "--json"], { home });
    expect(checked.json()).toMatchObject({ ok: true, warnings: [], team: { isTried: false } });
    expect(checked.json().prompts.map(({ isWanted, offer }) => [isWanted, offer])).toEqual([
      [true, "full"],
      [true, "full"],
      [false, "none"],
    ]);

    const parent = tree({ "mine/skill.md": "Mine.", file: "" });
    expect(() => newSkill("mine", parent)).toThrow("skill.md exists");
    expect(() => newSkill("file", parent)).toThrow("cannot be written");
    expect(fs.readdirSync(path.join(parent, "mine"))).toEqual(["skill.md"]);
    const numbered = path.dirname(newSkill("404", parent));
    expect(await checkTree(numbered, { connect() {} })).toMatchObject({ records: [{ name: "404" }], refused: [] });
  });

  test("a small pool is judged, and the winner is named with its words", async () => {
    const { prompts, warnings } = await check({
      ...billing,
      ...thief,
      ...one("tidy", "Sort the imports.", "\nexamples: [what is it]"),
    });
    expect(prompts).toMatchObject([
      { name: "billing", passes: false, ahead: [{ name: "invoice-export", why: expect.stringContaining("invoice") }] },
      { name: "tidy", passes: false, offer: "none", ahead: [] },
    ]);
    expect(warnings).toMatchObject([
      { check: "example", line: 4, message: expect.stringMatching(/invoice-export.*\(matches .*invoice/) },
      { check: "example", message: expect.stringContaining("tidy is not offered") },
    ]);
    expect((await check(billing)).warnings).toEqual([]);
  });

  test("examples that find the skill only because they are listed are a note, or if all do, a warning", async () => {
    const examples = "\nexamples: [a customer was charged twice, the parcel never arrived]";
    const vague = await check(one("helper", "Does useful things.", examples));
    expect(messagesOf(vague.warnings)).toEqual([expect.stringContaining("only because it is listed")]);
    expect(vague.notes).toEqual([]);
    const better = await check(one("helper", "Refund a customer who was charged twice.", examples));
    expect(better.prompts.map(({ needsListing }) => needsListing)).toEqual([false, true]);
    expect(better.warnings).toEqual([]);
    expect(messagesOf(better.notes)).toEqual([expect.stringContaining('"the parcel never arrived", so a rewording')]);
  });

  test("a negative example fails when a keyword rule loads the skill, and may rule out an example", async () => {
    const rule = "\nautoload: { rules: [{ match: { regex: 'roll ?back' } }] }";
    const { warnings, notes } = await check({
      ...one("undo", "Roll back a release.", `${rule}\nnegative_examples: [what does rollback mean]`),
      ...one(
        "gazette",
        "Draft the gazette.",
        "\nexamples: [draft the staff gazette]\nnegative_examples: [staff gazette]",
      ),
    });
    expect(messagesOf(warnings)).toEqual([
      expect.stringContaining('gazette is not offered (it must not be offered for "staff gazette")'),
      expect.stringContaining("a rule in `autoload.rules` loads it"),
    ]);
    expect(messagesOf(notes)).toEqual([expect.stringContaining('keeps it from "staff gazette"')]);
  });

  test("warnings fail only --strict, a refusal always does, and GitHub gets paths from the top", async () => {
    const home = tree({
      "a,b/skills/billing/SKILL.md": skill("billing", "Run jobs.", "See [100%](gone%.md)."),
      "leaky/SKILL.md": skill("leaky", "Deploy.", `Use ${KEY}.`),
      "broken/SKILL.md": "---\nname: [\n---\n",
    });
    execFileSync("git", ["init", "-q"], { cwd: home });
    const cwd = path.join(home, "a,b");
    const [lenient, strict, refused] = await Promise.all([
      sluice(["check", "skills"], { home, cwd, env: { SLUICE_URL: "http://127.0.0.1:1" } }),
      sluice(["check", "skills", "--strict"], { home, cwd, env: { GITHUB_ACTIONS: "true" } }),
      sluice(["check", "--github"], { home }),
    ]);
    expect([lenient.code, strict.code, refused.code]).toEqual([0, 1, 1]);
    expect(lenient.stderr).toContain("The team's catalog was not compared. No token for");
    expect(strict.stdout).toMatch(/^::warning file=a%2Cb\/skills\/billing\/SKILL.md,line=6::.*gone%25\.md/);
    expect(refused.stdout).toMatch(/^::error file=broken\/SKILL.md::.*\n::error file=leaky\/SKILL.md,line=6::/);
    expect(refused.stdout).not.toContain(KEY);
  });
});

describe("with a team", () => {
  let team;
  beforeAll(async () => {
    team = await startTeam();
    await team.publish({
      ...billing,
      ...one("knobs", "Calibrate the mixing desk.", "", LONG_BODY),
      ...one("convert-word", "Convert Word files to clean Markdown, keeping tables, images, links and headings."),
      ...one("banned", "Old."),
    });
    await team.client.revoke("banned");
  });
  afterAll(() => team.stop());

  const copy = one("dials", "Set up sound before a show.", "", `${LONG_BODY}\nThen rest.`);

  test("a reader's check names copies and taken prompts, and a skill is no rival of its live version", async () => {
    const { client } = await team.as("ci", "reader");
    const excel = one(
      "convert-excel",
      "Convert Excel files to clean Markdown, keeping tables, images, links and headings.",
    );
    const { warnings, team: tried } = await check({ ...thief, ...copy, ...excel }, client);
    expect(tried).toEqual({ isTried: true });
    expect(messagesOf(warnings)).toEqual([
      expect.stringContaining("near copy of knobs;"),
      expect.stringContaining(`outrank billing for its own example "${STUCK}" (matches`),
    ]);
    const again = await check({ ...billing, ...one("knobs", "Calibrate the mixing desk.", "", LONG_BODY) }, client);
    expect(again).toMatchObject({ warnings: [], prompts: [{ passes: true }] });
  });

  test("a prompt that passes alone loses to the team's skill, and what the Worker would refuse is refused", async () => {
    const mine = one("docs", "Tidy the handbook.", "\nexamples: [convert this Word file to Markdown]");
    expect((await check(mine)).prompts).toMatchObject([{ passes: true }]);
    const { warnings, refused } = await check({ ...mine, ...one("banned", "New.") }, team.client);
    expect(messagesOf(warnings)).toEqual([expect.stringMatching(/convert-word.*\(matches .*Word/)]);
    expect(messagesOf(refused)).toEqual([expect.stringContaining('"banned" is revoked')]);
  });

  test("a publish and a review name near copies, in the catalog and in the tree", async () => {
    const twins = ["left", "right"].map((name) => one(name, "Water the office plants every Monday."));
    const author = await team.as("author", "contributor");
    const { warnings, pending } = await author.publish(Object.assign({}, copy, thief, ...twins));
    expect(warnings.map(({ check, message }) => [check, /(?:of|outrank) (\w+)/.exec(message)[1]])).toEqual([
      ["copy", "knobs"],
      ["theft", "billing"],
      ["copy", "right"],
      ["copy", "left"],
    ]);
    const reviews = await Promise.all(pending.slice(0, 2).map(({ review }) => team.client.review(review)));
    expect(reviews.map(({ findings }) => findings)).toMatchObject([[{ check: "copy", line: 3 }], [{ check: "theft" }]]);
  });

  test("one folder is one origin whoever publishes it, and the same path on another machine is not", async () => {
    const [here, there] = [tree(), tree()];
    const publish = async (home, token, body) => {
      writeTree(home, one("shared", "Share the rota.", "", body));
      const env = { SLUICE_URL: team.url, SLUICE_TOKEN: token };
      return (await sluice(["publish", "shared", "--json"], { home, env })).json();
    };
    const colleague = await team.token("colleague", "contributor");
    await publish(here, ADMIN, "One.");
    expect((await publish(here, colleague, "Two.")).pending[0].replaces).toBeUndefined();
    expect((await publish(there, colleague, "Three.")).pending[0].replaces).toMatchObject({ location: "~/shared" });
  });

  test("/v1/thefts needs only a name and a description", async () => {
    const records = [{ name: "invoice-export", description: "Use when a nightly invoice export is stuck." }];
    const { json } = await team.call("POST", "/v1/thefts", { body: { records } });
    expect(json.thefts).toMatchObject([{ name: "invoice-export", from: "billing", prompt: STUCK }]);
  });

  test("a theft is found among more versions with examples than are read", async () => {
    sql(
      team.data,
      `WITH n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n <= 2000)
       INSERT INTO snapshots (id, kind, entry_file, description, manual_only, signature, signature_version, traits, archive_digest, examples)
       SELECT n, 'skill', 'SKILL.md', '', 0, '', ${SIGNATURE_VERSION}, '{}', '', '["old"]' FROM n`,
    );
    const records = [{ name: "invoice-export", description: "Use when a nightly invoice export is stuck." }];
    expect((await team.client.check({ records })).thefts).toMatchObject([{ from: "billing", prompt: STUCK }]);
  });

  test("a token that is refused fails --strict", async () => {
    const env = { SLUICE_URL: team.url, SLUICE_TOKEN: "expired" };
    const checked = await sluice(["check", "--strict", "--json"], { home: tree(billing), env });
    expect(checked.code).toBe(1);
    expect(checked.json()).toMatchObject({ ok: false, warnings: [], team: { error: { code: "unauthorized" } } });
  });

  test("a Worker that does not answer leaves the folder's own results", async () => {
    const stopped = new ApiClient({ url: team.url, token: "any" }, AbortSignal.abort());
    const { team: tried, prompts } = await check({ ...billing, ...thief }, stopped);
    expect(tried).toMatchObject({ isTried: false, error: { message: expect.any(String) } });
    expect(prompts).toMatchObject([{ passes: false }]);
  });
});
