// How many of the facts that an agent needs are in a receipt, beside Pi's own cut and context-mode.
import path from "node:path";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import { stripAnsi } from "../../shared/ansi.ts";
import { readOutputs, receiptOf } from "../../test/support/outputs.ts";
import { sidecarAt } from "../../test/support/sidecar.ts";
import { installContextMode } from "./context-mode.ts";
import { figure, mean, scratchFolder, verdict } from "./measure.ts";

const given = process.argv[2] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
const outputs = readOutputs(given && !given.endsWith(".gz") ? path.join(given, "outputs.jsonl.gz") : given);
const scratch = scratchFolder();
const sidecar = sidecarAt(path.join(scratch, "sidecar"));
const { ContentStore } = await import(installContextMode(path.join(scratch, "peer")));

/** What it searches a failed command's output for by itself. It shows only titles, and here gets the sections whole. */
function searchPeer({ id, output }) {
  const store = new ContentStore(path.join(scratch, `${id}.db`));
  store.indexPlainText(output, "output");
  const sections = store.searchWithFallback("errors failures exceptions", 5, "output");
  store.close();
  return sections.map(({ content }) => content).join("\n");
}

async function measure(show) {
  const rows = [];
  for (const row of outputs) {
    const text = stripAnsi(await show(row));
    rows.push({ ...row, chars: text.length, missed: row.must.filter((fact) => !text.includes(fact)) });
  }
  const facts = 1 - rows.flatMap(({ missed }) => missed).length / rows.flatMap(({ must }) => must).length;
  const complete = rows.filter(({ missed }) => missed.length === 0).length;
  const chars = mean(rows.map((row) => row.chars));
  const text = `${figure(100 * facts)}% of the facts, ${complete} of ${rows.length} complete, a mean of ${figure(chars)} characters`;
  return { rows, text, isMet: facts >= 0.95 && complete >= (rows.length * 7) / 8 && chars <= 3000 };
}

console.log(`       Pi's own cut: ${(await measure(({ output }) => truncateTail(output).content)).text}`);
console.log(`       context-mode's five best sections: ${(await measure(searchPeer)).text}`);
const { rows, text, isMet } = await measure((row) => receiptOf(sidecar, row));
verdict(isMet, `receipts: ${text}; the targets are 95%, 7 in 8 and 3,000`);
const green = rows.filter((row) => row.green).map(({ chars }) => chars);
if (green.length > 0)
  console.log(`       green runs: a mean of ${figure(mean(green))} characters, at most ${Math.max(...green)}`);
for (const { id, missed } of rows) if (missed.length > 0) console.log(`       ${id} lacks ${JSON.stringify(missed)}`);
await sidecar.thread.stop();
