// Captures and searches logs, beside context-mode and beside reading the files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { sidecarAt } from "../../test/support/sidecar.ts";
import { installContextMode } from "./context-mode.ts";
import { serviceLog, WORDS } from "./log.ts";
import { figure, median, scratchFolder, timed, verdict } from "./measure.ts";

const MB = 1e6;
/** Each of its words is in nearly every chunk. */
const PHRASE = '"replica committed"';
/** As many words as a query may have, each in every chunk. */
const DENSE = WORDS.slice(0, 24).join(" ");
const scratch = scratchFolder();
const at = (name) => path.join(scratch, name);

const peerStore = installContextMode(at("peer"));

function trial(way, megabytes, { word = "quorum", next = PHRASE } = {}) {
  const file = at(`${megabytes}.log`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, serviceLog(megabytes * MB, 1, "quorum"));
  fs.rmSync(at("trial"), { recursive: true, force: true });
  const script = path.join(import.meta.dirname, "sidecar-trial.ts");
  return JSON.parse(
    execFileSync(process.execPath, ["--no-warnings", script, way, file, at("trial"), peerStore, word, next]),
  );
}

/** The medians of five trials of context-mode and five of ours, taken in turn. */
function compare(queries) {
  const rounds = Array.from({ length: 5 }, () => [trial("peer", 10, queries), trial("text", 10, queries)]);
  return [0, 1].map((side) =>
    Object.fromEntries(
      ["ms", "bothMs", "indexedMs", "disk"].map((key) => [key, median(rounds.map((round) => round[side][key]))]),
    ),
  );
}

function measureCapture() {
  const [peer, ours] = compare();
  verdict(
    peer.ms / ours.ms >= 5,
    `10 MB, cold capture and first search: ${figure(ours.ms)} ms, ${figure(peer.ms / ours.ms)} times faster than ` +
      `context-mode (${figure(peer.ms)} ms); the target is 5`,
  );
  verdict(
    peer.bothMs / ours.bothMs >= 3,
    `then a common phrase: ${figure(ours.bothMs)} ms, ${figure(peer.bothMs / ours.bothMs)} times faster (3)`,
  );
  const [peerDense, dense] = compare({ next: DENSE });
  verdict(
    peerDense.bothMs / dense.bothMs >= 3,
    `or then 24 common words: ${figure(dense.bothMs)} ms, ${figure(peerDense.bothMs / dense.bothMs)} times faster (3)`,
  );
  console.log(`the stored index is written ${figure(ours.indexedMs)} ms after the capture begins`);
  const [peerCommon, common] = compare({ word: "timeout" });
  verdict(
    peerCommon.ms / common.ms >= 3,
    `with a first search for a word that is in every chunk: ${figure(peerCommon.ms / common.ms)} times faster (3)`,
  );
  verdict(
    ours.disk <= 15 * MB,
    `on disk: ${figure(ours.disk / (10 * MB))} times the input (context-mode: ${figure(peer.disk / (10 * MB))}); the target is 1.5`,
  );
  for (const [way, next, small] of [
    ["text", PHRASE, ours],
    ["file", PHRASE, ours],
    ["text", DENSE, dense],
  ]) {
    const { ms, bothMs, memory, peak, heldMs } = trial(way, 100, { next });
    verdict(
      ms <= 12 * small.ms && bothMs <= 12 * small.bothMs && peak < 500 * MB && heldMs <= 50,
      `100 MB as ${way}: ${figure(ms / small.ms)} times the time and ${figure(bothMs / small.bothMs)} with the ${next === DENSE ? "24 words" : "phrase"} (12); the process grows by ${figure(memory / (100 * MB))} ` +
        `times the input, to ${figure(peak / (100 * MB))} (5); the event loop is held ${figure(heldMs)} ms (50)`,
    );
  }
}

async function measureSearch() {
  const stores = [];
  for (const count of [100, 1000]) {
    const sidecar = sidecarAt(at(`many-${count}`));
    for (let n = 0; n < count; n++) await sidecar.capture(serviceLog(30_000, n + 1, `marker${n}x`));
    stores.push({ sidecar, texts: fs.globSync(`${sidecar.folder}/*/text`) });
  }
  const queries = {
    "a rare word": "marker42x",
    "a common word": "timeout",
    "a phrase": '"replica committed"',
    "an absent word": "zebra",
  };
  for (const [label, query] of Object.entries(queries)) {
    const word = query.replaceAll('"', "");
    const scan = () => stores[1].texts.filter((file) => fs.readFileSync(file, "utf8").includes(word)).length;
    const ways = [
      ...stores.map(
        ({ sidecar }) =>
          () =>
            sidecar.search(query),
      ),
      scan,
    ];
    const times = ways.map(() => []);
    for (let round = 0; round < 31; round++)
      for (const [n, way] of ways.entries()) times[n].push((await timed(way)).ms);
    assert.equal((await ways[1]()).startsWith("ctx_"), scan() > 0);
    const [few, many, scanned] = times.map(median);
    verdict(
      many <= 15 * few && many < scanned,
      `warm search of 1,000 sources for ${label}: ${figure(many)} ms, ${figure(many / few)} times that of 100 (15), ` +
        `and ${figure(many / scanned)} of the time to read and scan them (1)`,
    );
  }
  await Promise.all(stores.map(({ sidecar }) => sidecar.thread.stop()));
}

measureCapture();
await measureSearch();
