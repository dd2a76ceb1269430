// The CPU time of a prompt of pasted code that is full of `$variables`, at two lengths and in catalogs of two sizes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { sha256 } from "../../shared/digest.ts";
import { signatureOf } from "../../shared/ranking/signature.ts";
import { workspaceOpener } from "../../shim/catalog/workspace.ts";
import { previewPrompt } from "../../shim/cli/preview.ts";
import { dataFolder, readSkills } from "./data.ts";
import { figure, median, scratchFolder, verdict } from "./measure.ts";

const SIZES = [4000, 40_000];
/** With no paste, a prompt still pays for reading the index. */
const LENGTHS = [0, 90_000, 900_000];
const ROUNDS = 15;
const PAGE = 1000;
/** What counts as the same, on a shared machine. */
const NOISE = 1.1;

const skills = readSkills(dataFolder()).map((skill) => ({ ...skill, signature: signatureOf(skill) }));
const scratch = scratchFolder();

function recordAt(n) {
  const { name, description, signature } = skills[n % skills.length];
  const same = { kind: "skill", version: 1, entryFile: "SKILL.md", manualOnly: false };
  const aliases = n % 20 === 0 ? [`alias-${n}`] : undefined;
  return { ...same, name: `${name}-${n}`, description, signature, aliases, snapshot: sha256(String(n)) };
}

// The Worker's listing alone, since a prompt asks it nothing else. The path's first part is the catalog's size.
const server = createServer((req, res) => {
  const [size, since] = req.url.match(/\d+(?=\/v1)|(?<=since=)\d+/g).map(Number);
  if (since === size) return res.writeHead(304).end();
  const records = Array.from({ length: PAGE }, (_, n) => recordAt(since + n));
  const head = { catalog: "bench", era: "1", continues: "1", revision: since + PAGE };
  res.end(JSON.stringify({ ...head, more: head.revision < size, records, removed: [] }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

/** PHP with no fence, in which no variable comes twice. */
function pasteOf(length) {
  const lines = [`$${recordAt(7).name}x: why does this import fail?`];
  for (let n = 0, total = 0; total < length; n++) {
    lines.push(`$order_${n} = price($item${n}, $taxRate${n}) + $fee_for_${n};`);
    total += lines.at(-1).length + 1;
  }
  return lines.join("\n");
}

/** In a workspace that has just read the cache, so that whatever a first lookup builds is counted. */
async function cpuMsOf(size, prompt) {
  const home = path.join(scratch, String(size));
  const login = { SLUICE_URL: `http://127.0.0.1:${server.address().port}/${size}`, SLUICE_TOKEN: "bench" };
  const env = { ...login, SLUICE_HOME: home, PI_CODING_AGENT_DIR: home };
  const workspace = await workspaceOpener(new AbortController().signal)({ cwd: scratch, env });
  await workspace.catalog.refresh();
  assert.equal(workspace.team.source.status().records, size);
  const before = process.cpuUsage();
  const { notices } = await previewPrompt(workspace, prompt, { prompts: [], files: [] });
  const { user, system } = process.cpuUsage(before);
  assert.match(notices.join(), /Did you mean/);
  return (user + system) / 1000;
}

const trials = SIZES.flatMap((size) => LENGTHS.map((length) => ({ size, prompt: pasteOf(length), times: [] })));
// The first round syncs, and warms the code.
for (let round = -1; round < ROUNDS; round++) {
  for (const { size, prompt, times } of round % 2 ? trials : trials.toReversed()) {
    const ms = await cpuMsOf(size, prompt);
    if (round >= 0) times.push(ms);
  }
}
server.close();

const [smallBare, smallShort, smallLong, largeBare, largeShort, largeLong] = trials.map(({ times }) => median(times));
for (const [size, short, long] of [
  [SIZES[0], smallShort, smallLong],
  [SIZES[1], largeShort, largeLong],
]) {
  verdict(
    long <= 12 * short,
    `among ${figure(size)} skills, 900 KB takes ${figure(long)} ms, ${figure(long / short)} times the ${figure(short)} ms of 90 KB; the target is 12`,
  );
}
verdict(
  largeLong <= NOISE * smallLong,
  `900 KB among 40,000 takes ${figure(largeLong / smallLong)} times that among 4,000; the target is 1, and up to ${NOISE} is noise`,
);
console.log(
  `With no paste they take ${figure(smallBare)} and ${figure(largeBare)} ms, so 900 KB adds ${figure((largeLong - largeBare) / (smallLong - smallBare))} times as much among 40,000`,
);
