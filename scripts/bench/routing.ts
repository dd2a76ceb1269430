// Times a parallel gather, the guard and the hook, and counts how often intent detection speaks up on ordinary prompts.
import { judgeCommand } from "../../shim/features/codebase/guard/judge.ts";
import { providerOf } from "../../shim/features/gather/ask.ts";
import { GatherCache } from "../../shim/features/gather/cache.ts";
import { gather } from "../../shim/features/gather/gather.ts";
import { detectIntent } from "../../shim/features/gather/intent.ts";
import { wholeReply } from "../../shim/features/gather/reply.ts";
import { outsideSources } from "../../shim/features/gather/sources.ts";
import { DEFAULTS } from "../../shim/settings/schema.ts";
import { sluice } from "../../test/support/cli.ts";
import { writeTree } from "../../test/support/files.ts";
import { CONTEXT_PROMPTS } from "./context-prompts.ts";
import { dataFolder, readRows } from "./data.ts";
import { figure, median, scratchFolder, timed, verdict } from "./measure.ts";

const queries = readRows(dataFolder(), "queries");
const scratch = scratchFolder();
const program = (seconds) => ({ script: `#!/bin/sh\nsleep ${seconds}; seq -f 'answer %g' 500` });
writeTree(scratch, {
  "a.ts": "x",
  "bin/limitless": program(0.4),
  "bin/research": program(1),
  "bin/pieces": program(0.7),
});
const env = { PATH: `${scratch}/bin:${process.env.PATH}` };
const settings = DEFAULTS;
const presets = outsideSources(settings, env);

async function medianOf(count, work) {
  const times = [];
  for (let n = 0; n < count; n++) times.push((await timed(work)).ms);
  return median(times);
}

const providers = presets.map((source) => providerOf(source, { cwd: scratch, env }, new GatherCache(scratch, "bench")));
const slowest = await medianOf(5, () => providers.find(({ id }) => id === "research").ask("auth", { refresh: true }));
const all = await medianOf(5, async () => wholeReply(await gather({ query: "auth", refresh: true }, providers)));
verdict(
  all <= 1.2 * slowest,
  `three sources in parallel: ${figure(all / slowest)} times the slowest (${figure(slowest)} ms); the target is 1.2`,
);

const SHAPES = {
  "many commands": (n) => "npm test 2>&1 | tail -5; ".repeat(n / 25),
  "many files": (n) => `cat ${Array.from({ length: n / 10 }, (_, at) => (at % 2 ? "a.ts" : "./a.ts")).join(" ")}`,
  "one pipeline": (n) => `cat a.ts${" | head -1".repeat(n / 10)}`,
  "a here-document": (n) => `cat > b.ts <<EOF\n${"some text\n".repeat(n / 10)}EOF`,
  "quotes and expansions": (n) => `echo ${'"a $b $(c)" '.repeat(n / 12)}`,
  "nesting that never closes": (n) => "$(".repeat(n / 2),
};
for (const [shape, build] of Object.entries(SHAPES)) {
  const [small, large] = [build(24_000), build(240_000)];
  const [short, long] = [
    await medianOf(21, () => judgeCommand(small, scratch)),
    await medianOf(7, () => judgeCommand(large, scratch)),
  ];
  verdict(
    long <= 20 * short,
    `the guard on ${shape}: ${figure(long)} ms for 240 KB, ${figure(long / short)} times that for 24 KB; the target is 20`,
  );
}

const input = JSON.stringify({
  hook_event_name: "UserPromptSubmit",
  session_id: "bench",
  prompt: "what did we discuss?",
});
const hookMs = await medianOf(7, () => sluice(["hook"], { home: scratch, env, input }));
verdict(hookMs <= 1500, `the hook: ${figure(hookMs)} ms; the limit is 1,500`);

const suggested = async (prompt) =>
  (await detectIntent(prompt, presets, settings["gather.threshold"])).map(({ source }) => source);
const ordinary = queries.filter(({ set }) => !set.startsWith("toole"));
let [nags, right, wrong] = [0, 0, 0];
for (const { query } of ordinary) nags += Number((await suggested(query)).length > 0);
for (const [source, prompt] of CONTEXT_PROMPTS) {
  const found = await suggested(prompt);
  right += Number(found.includes(source));
  wrong += Number(found.length > 0 && !found.includes(source));
}
verdict(
  nags <= 0.05 * ordinary.length,
  `intent: a suggestion for ${nags} of ${ordinary.length} ordinary prompts; the target is 5%`,
);
console.log(
  `       ${right} of ${CONTEXT_PROMPTS.length} prompts that need a source get it, and precision over both sets is ${figure((100 * right) / (right + wrong + nags))}%`,
);
