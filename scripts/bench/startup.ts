// Times Pi's start and the hook's events, for this checkout and another, in turn with a process that has no Sluice.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { bundleWorker, startWorker } from "../../shim/cli/serve/local-worker.ts";
import { sluice } from "../../test/support/cli.ts";
import { ROOT, writeTree } from "../../test/support/files.ts";
import { startHost } from "../../test/support/host.ts";
import { textOf } from "../../test/support/model-mock.ts";
import { ageChecks, ageCounts } from "../../test/support/shim.ts";
import { bundle } from "../bundle.mjs";
import { dataFolder, readRows, readSkills } from "./data.ts";
import { figure, median, scratchFolder, verdict } from "./measure.ts";

const SKILLS = 1000;
const ROUNDS = { warm: 121, cold: 5, hook: 61 };

const data = dataFolder();
const other = process.argv[3] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[3]);
if (!other || !fs.existsSync(path.join(other, "shim/sluice.ts"))) {
  console.error("After the data folder, give another checkout to compare with, with its dependencies installed.");
  process.exit(2);
}
const parts = process.argv.length > 4 ? process.argv.slice(4) : Object.keys(ROUNDS);
if (!parts.every((part) => part in ROUNDS)) {
  console.error(
    `After the other checkout, name the parts to run, of ${Object.keys(ROUNDS).join(", ")}, or none for all.`,
  );
  process.exit(2);
}
const checkouts = { ours: ROOT, other };
const scratch = scratchFolder();
const at = (...names) => path.join(scratch, ...names);

const texts = new Map(readRows(data, "skills").map(({ id, text }) => [id, text]));
const distinct = [...new Map(readSkills(data).map((skill) => [skill.name, skill])).values()];
const skills = Array.from({ length: SKILLS }, (_, n) => distinct[Math.floor((n * distinct.length) / SKILLS)]);
writeTree(at("skills"), Object.fromEntries(skills.map(({ id }) => [`${id}/SKILL.md`, texts.get(id)])));
const named = skills.toSorted((a, b) => a.body.length - b.body.length)[SKILLS / 2];
const prompts = readRows(data, "queries").filter(({ set }) => !set.startsWith("toole"));

/** Each side's times, taken in turn and in a rotating order, after two rounds that warm the caches. */
async function inTurn(rounds, sides, time) {
  const times = Object.fromEntries(sides.map((side) => [side, []]));
  for (let round = 0; round < rounds + 2; round++) {
    for (const side of sides.map((_, n) => sides[(n + round) % sides.length])) {
      const ms = await time(side, round);
      if (round >= 2) times[side].push(ms);
    }
  }
  return times;
}

/** `cold` deletes Sluice's catalog cache before each start. Compiled code stays cached. */
async function measurePi(label, cache, { env, files }) {
  const times = await inTurn(ROUNDS[cache], ["bare", "ours", "other"], async (side) => {
    const root = at(label, side);
    if (cache === "cold") fs.rmSync(path.join(root, "home/.sluice"), { recursive: true, force: true });
    const extensions = side === "bare" ? [] : [path.join(checkouts[side], "shim/sluice.ts")];
    const session = await startHost({ host: "pi", root, extensions, env: { ...env, PI_TIMING: "1" }, files });
    const { firstRequestMs, requests } = await session.step(`$${named.name} do the job`).finally(session.close);
    assert.equal(textOf(requests[0]).includes(named.body.trim()), side !== "bare");
    const { startupMs, firstStderrMs, stderr } = session.run;
    // Pi loads its own code before it has heard of any extension. That is the same for each side, and most of the noise.
    const bootMs = firstStderrMs - Number(/^\s*--- Startup Timings: main.*?TOTAL: (\d+)ms/s.exec(stderr)[1]);
    return startupMs + firstRequestMs - bootMs;
  });
  const [ours, others] = ["ours", "other"].map((side) => median(times[side].map((ms, n) => ms - times.bare[n])));
  const text =
    `Pi, ${label} skills, ${cache}: adds ${figure(ours)} ms, ` +
    `${figure(ours / others)} of the other checkout's ${figure(others)}`;
  if (cache === "warm") verdict(ours <= others / 2, `${text}; the target is 0.5`);
  else console.log(`       ${text}`);
}

/** Makes a check of the catalog and the usage counts due, as a pause of some minutes does. */
function pause(home) {
  const sluiceHome = path.join(home, ".sluice");
  ageChecks(sluiceHome);
  ageCounts(sluiceHome);
  for (const file of fs.globSync(path.join(sluiceHome, "hook/refreshed"))) fs.utimesSync(file, 0, 0);
}

/** `eventOf` gives a round's event. The replies, joined, must match `expected`. */
async function measureHook(label, target, login, eventOf, expected, { isPaused = false } = {}) {
  // After a pause the other checkout leaves a process behind, which would slow the side that comes next.
  const compared = isPaused ? ["ours"] : Object.keys(checkouts);
  const replies = Object.fromEntries(["bare", ...compared].map((side) => [side, ""]));
  const times = await inTurn(ROUNDS.hook, Object.keys(replies), (side, round) => {
    const home = at("hook", side);
    fs.mkdirSync(home, { recursive: true });
    const command = (...words) =>
      side === "bare" ? ["-e", "0"] : [path.join(checkouts[side], "bin/sluice.mjs"), ...words];
    const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, TMPDIR: scratch, ...login } };
    const input = JSON.stringify({ session_id: `${label} ${round}`, cwd: home, ...eventOf(round) });
    // As each checkout's setup writes it.
    const hook = command("hook", "--agent", "claude", ...(side === "ours" ? ["--mcp"] : []));
    if (round === 0) spawnSync(process.execPath, command("refresh"), options);
    if (isPaused && side !== "bare") pause(home);

    const start = performance.now();
    const { stdout, stderr, status } = spawnSync(process.execPath, hook, { ...options, input });
    const ms = performance.now() - start;
    assert.deepEqual([status, String(stderr)], [0, ""]);
    replies[side] += stdout;
    return ms;
  });
  for (const side of compared) assert.match(replies[side], expected);
  const [ours, others] = compared.map((side) => median(times[side].map((ms, n) => ms / times.bare[n])));
  verdict(
    ours <= target,
    `hook, ${label}: ${figure(ours)} times the ${figure(median(times.bare))} ms of \`node -e 0\`` +
      `${others ? `, and the other checkout ${figure(others)}` : ""}; the target is ${target}`,
  );
}

async function measureHooks(env) {
  const prompt = (text) => ({ hook_event_name: "UserPromptSubmit", prompt: text });
  const asked = (round) => prompt(prompts[Math.floor((round * prompts.length) / (ROUNDS.hook + 2))].query);
  await measureHook("a new prompt", 2.5, env, asked, /<skill name=/);
  await measureHook(
    "a $name prompt",
    2.5,
    env,
    () => prompt(`$${named.name} do the job`),
    /<sluice-(?:loaded|too-long)/,
  );
  // A tool call is never a session's first event, which reads the settings.
  const after = (call) => () => ({ hook_event_name: "PostToolUse", session_id: "running", ...call });
  const read = { tool_name: "Read", tool_input: { file_path: "src/main.ts" } };
  await measureHook("an idle event, after a read", 1.5, env, after(read), /^$/);
  const stdout = named.body.slice(0, 2000);
  const bash = { tool_name: "Bash", tool_input: { command: "cat notes.md" }, tool_response: { stdout, stderr: "" } };
  await measureHook("an idle event, after a command", 1.5, env, after(bash), /^$/);
  const askedNext = (round) => asked(round + 0.5);
  await measureHook("a new prompt after a pause", 2.5, env, askedNext, /<skill name=/, { isPaused: true });
}

await bundle();
const require = createRequire(import.meta.url);
const worker = await startWorker(require, await bundleWorker(require), {
  port: 0,
  data: at("data"),
  adminToken: "bench",
});
try {
  const env = { SLUICE_URL: worker.url, SLUICE_TOKEN: "bench" };
  const published = (await sluice(["publish", at("skills"), "--json"], { home: scratch, env })).json();
  assert.equal(published.new.length, SKILLS);

  if (parts.includes("hook")) await measureHooks(env);
  const files = { "home/.sluice/config.yml": `skillRoots: [${at("skills")}]` };
  for (const cache of parts.filter((part) => part !== "hook")) {
    await measurePi("local", cache, { files });
    await measurePi("team", cache, { env });
  }
} finally {
  await worker.stop();
}
