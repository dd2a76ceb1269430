// Fits the weights of shared/selection/signals.ts, cross-validates them, and writes shared/selection/weights.ts.
import fs from "node:fs";
import { crc32 } from "node:zlib";
import { PASTED } from "../../shared/evidence/cues.ts";
import { evidenceOf } from "../../shared/evidence/evidence.ts";
import { findCandidates } from "../../shared/selection/candidates.ts";
import { DEFAULT_SHORTLIST } from "../../shared/selection/model-stage.ts";
import { offerQuestion } from "../../shared/selection/offers.ts";
import { commonSignals, leadSignals } from "../../shared/selection/signals.ts";
import { dataFolder, readRows, readSkills } from "../bench/data.ts";
import { mean } from "../bench/measure.ts";
import { randomFrom } from "../bench/random.ts";
import { ndcgOf } from "../bench/relevance.ts";
import { inSmallCatalogs, ownRequests, phrasingsOf, poolOf, queriesIn, scoreOf, situationsOf } from "./cases.ts";
import { fitNoisyOr } from "./noisy-or.ts";
import { replay } from "./replay.ts";

const FOLDS = 4;
/** What a skill that would not be wrong counts for, against one that is needed. */
const NOT_WRONG = 0.4;
const JOINED = 150;
const ROUTINE = 500;

const data = dataFolder();
const skills = readSkills(data);
const whole = poolOf(skills);
const queries = queriesIn(data);

/** A conversation's source is its repository, and a query's is its skill. */
const foldOf = ({ source, id }) => crc32(source ?? id) % FOLDS;

/** Prompts that ask for two or three unrelated things at once. */
function joined(conversations) {
  const random = randomFrom(2);
  const draw = (some) => some[random(some.length)];
  const short = conversations.filter(({ turns, needs }) => needs.length > 0 && turns[0].prompt.length < 200);
  return Array.from({ length: JOINED }, (_, n) => {
    const first = draw(short);
    const inFold = short.filter((one) => foldOf(one) === foldOf(first));
    const parts = [first, ...Array.from({ length: 1 + (n % 2) }, () => draw(inFold))];
    return {
      source: first.source,
      turns: [{ prompt: parts.map(({ turns }) => turns[0].prompt).join(" ") }],
      useful: parts.flatMap(({ useful }) => useful),
      needs: parts.flatMap(({ needs }) => needs),
    };
  });
}

/** Routine edits and talk, which share a word with some skill all the same. */
function routine() {
  const lines = phrasingsOf("none").filter((line) => !line.startsWith(PASTED));
  const picked = lines.filter((_, at) => at % Math.ceil(lines.length / ROUTINE) === 0);
  return picked.map((prompt) => ({ id: prompt, turns: [{ prompt }], useful: [], needs: [] }));
}

const withoutProjects = (conversations) =>
  conversations
    .filter(({ kind }) => kind === "plain" || kind === "typo")
    .map((conversation) => ({ ...conversation, project: undefined }));

/** Each conversation in the whole catalog, and in smaller ones. `weight` is what each of its candidates counts for. */
const trialsOf = (set, conversations, weight) =>
  [
    ...conversations.map((conversation) => ({ set, conversation, pool: whole })),
    ...[150, 40].flatMap((size) =>
      inSmallCatalogs(skills, conversations, size, set).map((trial) => ({ ...trial, set: `${set}, ${size} skills` })),
    ),
  ].map((trial) => ({ ...trial, weight, fold: foldOf(trial.conversation) }));

const trials = [
  ...trialsOf("conversations", readRows(data, "conversations"), 1),
  ...trialsOf("everyday", readRows(data, "everyday"), 1.5),
  ...trialsOf("requests", ownRequests("fitted"), 1),
  ...trialsOf("no project", withoutProjects([...readRows(data, "everyday"), ...ownRequests("fitted")]), 0.4),
  ...trialsOf("routine", routine(), 0.6),
  ...trialsOf("queries", queries, 0.8),
  ...trialsOf("joined queries", joined(queries), 0.5),
];

const examples = trials.flatMap(({ conversation: { needs, useful }, conversation, pool, weight, fold }) =>
  situationsOf(conversation).flatMap((situation, at) => {
    const evidence = evidenceOf(situation);
    const needed = needs.filter(({ turn }) => turn === at).flatMap(({ anyOf }) => anyOf);
    return findCandidates(pool, evidence, 0)
      .candidates.filter(({ leads }) => leads.length > 0)
      .map((candidate) => ({
        weight,
        fold,
        label: needed.includes(candidate.item.id) ? 1 : NOT_WRONG * useful.includes(candidate.item.id),
        leads: candidate.leads.map((lead) => ({
          route: lead.route,
          signals: { ...commonSignals(candidate, evidence), ...leadSignals(lead, candidate, evidence) },
        })),
      }));
  }),
);

function crossValidate() {
  const byFold = Array.from({ length: FOLDS }, (_, fold) => fitNoisyOr(examples.filter((one) => one.fold !== fold)));
  const askerOf = (fold) => (situation, pool, told) => offerQuestion(situation, pool, told, { weights: byFold[fold] });
  const rows = [...Map.groupBy(trials, ({ set }) => set)].map(([set, own]) => [
    set,
    scoreOf(
      own.map(({ conversation }) => conversation),
      own.map(({ conversation, pool, fold }) => replay(conversation, pool, askerOf(fold))),
    ),
  ]);
  console.log("Each conversation with weights that were fitted without its repository:");
  console.table(Object.fromEntries(rows));

  const labelled = queries.filter(({ needs }) => needs.length > 0);
  for (const [set, own] of Map.groupBy(labelled, (query) => query.set)) {
    const gains = own.map((query) => {
      const question = askerOf(foldOf(query))(situationsOf(query)[0], whole, { inFull: new Set() });
      const ids = question.rank(DEFAULT_SHORTLIST).map(({ item }) => item.id);
      return ndcgOf(ids, query.useful);
    });
    console.log(`nDCG@10 on ${set}: ${mean(gains).toFixed(1)}`);
  }
}

crossValidate();
const weights = JSON.stringify(fitNoisyOr(examples), null, 2)
  .replaceAll('"', "")
  .replace(/([\d}])\n/g, "$1,\n");
fs.writeFileSync(
  new URL("../../shared/selection/weights.ts", import.meta.url),
  `// Written by scripts/selection/fit-weights.ts. Do not edit.\n\nexport const WEIGHTS = ${weights};\n`,
);
