// Ranks labelled prompts beside two BM25 baselines, then measures silence, the cut, and time.
import { crc32 } from "node:zlib";
import { rank, shelfOf } from "../../shared/ranking/rank.ts";
import { TUNING } from "../../shared/ranking/tuning.ts";
import { cutAt, DEFAULT_THRESHOLD } from "../../shared/selection/judge.ts";
import { offerQuestion } from "../../shared/selection/offers.ts";
import { DEFAULT_LIMIT, selectWithoutModel } from "../../shared/selection/select.ts";
import { fieldedBm25, plainBm25 } from "./baselines.ts";
import { dataFolder, grownTo, readRows, readSkills } from "./data.ts";
import { figure, mean, median, verdict } from "./measure.ts";
import { randomFrom } from "./random.ts";
import { judge, recallOf, SETS } from "./relevance.ts";
import { SMALL_TALK } from "./small-talk.ts";

const data = dataFolder();
const [skills, tools, queries] = [readSkills(data), readRows(data, "tools"), readRows(data, "queries")];
const labelled = queries.filter(({ relevant }) => relevant.length > 0);
const isForTools = ({ set }) => set.startsWith("toole");
const tenth = (value) => value.toFixed(1);

const idsOf = (picks) => picks.flatMap(({ item, score }) => (score > 0 ? item.id : []));
const byWords = (shelves, query, threshold = DEFAULT_THRESHOLD) =>
  idsOf(cutAt({ threshold })(rank(shelves, query, DEFAULT_LIMIT)));
function bySelector(shelves, prompt, threshold) {
  const question = offerQuestion(
    { prompt },
    { shelves, describe: (skill) => skill },
    { inFull: new Set() },
    { threshold },
  );
  return selectWithoutModel(question).picks;
}
const wordsAlone = (threshold) => (documents) => {
  const shelves = [shelfOf(documents)];
  return (query) => byWords(shelves, query, threshold);
};
/** As `/v1/decisions` ranks: a catalog's skills by the selector, and tools by their words. */
const sluice = (threshold) => (documents) => {
  if (documents === tools) return wordsAlone(threshold)(documents);
  const shelves = [shelfOf(documents)];
  return (query) => idsOf(bySelector(shelves, query, threshold));
};
function overBothPools(ranker) {
  const [ofSkills, ofTools] = [ranker(skills), ranker(tools)];
  return (row) => (isForTools(row) ? ofTools : ofSkills)(row.query);
}
const resultsOf = (find, rows = labelled) => rows.map((row) => ({ ...row, ids: find(row) }));

function msPerQuery(find, rows) {
  const pass = () => {
    const start = performance.now();
    for (const row of rows) find(row);
    return (performance.now() - start) / rows.length;
  };
  return median(Array.from({ length: 7 }, pass));
}

function measureQuality() {
  const finders = [plainBm25, fieldedBm25, sluice(0)].map(overBothPools);
  const [plain, fielded, ours] = finders.map((find) => judge(resultsOf(find)));
  const cutResults = resultsOf(overBothPools(sluice()));
  const both = ({ ndcg, recall }) => `${tenth(ndcg)} / ${tenth(recall)}`;
  const searcher = overBothPools(wordsAlone(0));
  const slowdowns = [];
  const rows = SETS.map((name, at) => {
    const cut = cutResults.filter(({ set }) => set === name);
    const [theirMs, ourMs] = [finders[1], searcher].map((find) => msPerQuery(find, cut));
    slowdowns.push(ourMs / theirMs);
    const row = {
      plain: both(plain.sets[at]),
      fielded: both(fielded.sets[at]),
      Sluice: both(ours.sets[at]),
      "picks after the cut": tenth(mean(cut.map(({ ids }) => ids.length))),
      "their recall": tenth(mean(cut.map(({ ids, relevant }) => recallOf(ids, relevant)))),
      "ms, fielded / Sluice": `${theirMs.toFixed(3)} / ${ourMs.toFixed(3)}`,
    };
    return [name, row];
  });
  console.log("nDCG@10 / Recall@12");
  console.table({
    ...Object.fromEntries(rows),
    mean: { plain: both(plain), fielded: both(fielded), Sluice: both(ours) },
  });

  const margin = Math.min(...ours.sets.map(({ ndcg }, at) => ndcg - fielded.sets[at].ndcg));
  verdict(ours.ndcg >= 76 && ours.recall >= 84, `mean ${both(ours)}; the target is 76 / 84`);
  verdict(margin >= -3, `the least margin over fielded BM25 in any set is ${tenth(margin)} points; the target is -3`);
  verdict(
    Math.max(...slowdowns) <= 5,
    `a search takes at most ${figure(Math.max(...slowdowns))} times fielded BM25's time; the target is 5`,
  );
}

/** Tunes every number on half of the gold skills, and judges the result on the other half. */
function crossValidate() {
  const shipped = structuredClone(TUNING);
  const halves = [0, 1].map((half) => labelled.filter(({ relevant }) => crc32(relevant[0]) % 2 === half));
  const heldOut = halves.flatMap((training, half) => {
    const quality = () => judge(resultsOf(overBothPools(wordsAlone(0)), training)).ndcg;
    let best = quality();
    for (const group of Object.values(TUNING)) {
      for (const [key, usual] of Object.entries(group)) {
        for (const value of [usual / 2, usual * 2]) {
          const kept = group[key];
          group[key] = value;
          const tried = quality();
          if (tried > best) best = tried;
          else group[key] = kept;
        }
      }
    }
    const results = resultsOf(overBothPools(wordsAlone(0)), halves[1 - half]);
    Object.assign(TUNING, structuredClone(shipped));
    return results;
  });
  const { ndcg, recall } = judge(heldOut);
  verdict(
    ndcg >= 76 && recall >= 84,
    `words alone, retuned on half of the gold skills and judged on the rest: ${tenth(ndcg)} / ${tenth(recall)}`,
  );
}

function measureSilence() {
  const random = randomFrom(1);
  const needNone = queries
    .filter(({ set, relevant }) => set === "model-labelled" && relevant.length === 0)
    .map(({ query }) => query);
  const real = labelled.filter((row) => !isForTools(row));
  const share = (flags) => (100 * flags.filter(Boolean).length) / flags.length;
  for (const [size, draws] of [
    [50, 10],
    [500, 10],
    [skills.length, 1],
  ]) {
    const rates = Array.from({ length: draws }, () => {
      const pool = skills
        .map((skill) => [random(2 ** 30), skill])
        .sort(([a], [b]) => a - b)
        .slice(0, size)
        .map(([, skill]) => skill);
      const shelf = shelfOf(pool);
      const picksFor = (query, added = []) => bySelector([shelf, shelfOf(added)], query);
      const isSilent = (query) => picksFor(query).every(({ nameOnly }) => nameOnly);
      // A request's own skills join the pool, which may not have drawn them.
      const isAnswered = ({ query, relevant }) =>
        picksFor(
          query,
          skills.filter((skill) => relevant.includes(skill.id) && !pool.includes(skill)),
        ).length > 0;
      const short = real.filter(({ set }) => set === "model-labelled");
      return [
        needNone.map((query) => isSilent(query)),
        SMALL_TALK.map((query) => isSilent(query)),
        real.map(isAnswered),
        short.map(isAnswered),
      ].map(share);
    });
    const [silent, moreSilent, answered, shortAnswered] = rates[0].map((_, at) => mean(rates.map((rate) => rate[at])));
    verdict(
      silent >= 90 && Math.min(answered, shortAnswered) >= 90,
      `pool of ${figure(size)}: silent for ${tenth((silent * needNone.length) / 100)} of ${needNone.length} prompts that need no skill, and ${tenth(moreSilent)}% of ` +
        `${SMALL_TALK.length} more; answers ${tenth(answered)}% of requests, and ${tenth(shortAnswered)}% of the short ones`,
    );
  }
}

function measureGrowth() {
  const rows = labelled.filter((row) => !isForTools(row));
  const [few, many] = [4000, 40_000].map((size) => {
    const find = sluice(0)(grownTo(skills, size));
    return msPerQuery(({ query }) => find(query), rows);
  });
  verdict(
    many <= 10 * few,
    `a query takes ${figure(few)} ms among 4,000 skills, and ${figure(many / few)} times that among 40,000; the target is 10`,
  );
}

measureQuality();
measureSilence();
measureGrowth();
crossValidate();
