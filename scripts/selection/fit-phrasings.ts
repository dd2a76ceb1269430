// Fits the classifier of everyday tasks to the lines in ./phrasings, and writes shared/evidence/phrasing-weights.ts.
import fs from "node:fs";
import { cueScale, cuesIn, encodeWeight, isAscii, PASTED } from "../../shared/evidence/cues.ts";
import { TASKS } from "../../shared/evidence/tasks.ts";
import { TECHNOLOGIES } from "../../shared/evidence/technologies.ts";
import { randomFrom } from "../bench/random.ts";
import { phrasingsOf } from "./cases.ts";

const EPOCHS = 8;
const RATE = { word: 2, pair: 0.7, bias: 0.1 };
/** The share of a line's cues that is hidden at each step, so that no task rests on one word. */
const DROPOUT = 0.25;
/** The share of steps at which a line comes with a sentence that asks for nothing, as it does in a real prompt. */
const PADDED = 0.25;
/** A cue gets a weight for a class that has it in this many lines. */
const LEAST_LINES = { word: 1, pair: 3 };
/** How many lines a task's own phrase counts for. */
const PHRASE_LINES = 4;
/** Smaller weights are left out of the table. */
const LEAST_WEIGHT = 1;
const HELD_OUT = 10;

const classes = [...TASKS.map(({ id }) => id), "none"];
const cuesOf = (line) => (line.startsWith(`${PASTED} `) ? [PASTED, ...cuesIn(line)] : cuesIn(line));
const exampleOf = (text, label) => ({ text, label, cues: cuesOf(text) });
const lines = classes.flatMap((id, label) => phrasingsOf(id).map((text) => exampleOf(text, label)));
const phrases = TASKS.flatMap((task, label) =>
  task.phrases.slice(0, 2).flatMap((text) => Array(PHRASE_LINES).fill(exampleOf(text, label))),
);

function frequencies(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

const rowOf = (labels, rate) => ({
  labels: Int16Array.from(labels),
  weights: new Float32Array(labels.length),
  squares: new Float32Array(labels.length).fill(1),
  rate,
});

function probabilitiesOf(biases, rows, scale) {
  const odds = biases.weights.slice();
  for (const { labels, weights } of rows)
    for (let at = 0; at < labels.length; at++) odds[labels[at]] += weights[at] * scale;
  let total = 0;
  for (let at = 0; at < odds.length; at++) total += odds[at] = Math.exp(odds[at]);
  for (let at = 0; at < odds.length; at++) odds[at] /= total;
  return odds;
}

/** One step of AdaGrad. */
function correct({ labels, weights, squares, rate }, errors) {
  for (let at = 0; at < labels.length; at++) {
    const error = errors[labels[at]];
    squares[at] += error * error;
    weights[at] -= (rate * error) / Math.sqrt(squares[at]);
  }
}

function fit(own) {
  const examples = [...own, ...phrases];
  const biases = rowOf([...classes.keys()], RATE.bias);
  const rows = new Map();
  const uses = examples.flatMap(({ cues, label }) => cues.map((cue) => ({ cue, label })));
  for (const [cue, ofCue] of Map.groupBy(uses, (use) => use.cue)) {
    const kind = cue.includes("_") ? "pair" : "word";
    const labels = [...frequencies(ofCue.map(({ label }) => label))].flatMap(([label, count]) =>
      count >= LEAST_LINES[kind] ? label : [],
    );
    if (labels.length > 0) rows.set(cue, rowOf(labels, RATE[kind]));
  }
  for (const example of examples) example.rows = example.cues.map((cue) => rows.get(cue));
  const chatter = examples.filter(({ label }) => classes[label] === "none");
  const random = randomFrom(1);
  for (let step = 0; step < EPOCHS * examples.length; step++) {
    const example = examples[random(examples.length)];
    const padding = random(100) < PADDED * 100 ? chatter[random(chatter.length)].rows : [];
    const seen = [...example.rows, ...padding].filter(() => random(100) >= DROPOUT * 100);
    const known = seen.filter(Boolean);
    const errors = probabilitiesOf(biases, known, cueScale(seen.length));
    errors[example.label]--;
    for (const row of [biases, ...known]) correct(row, errors);
  }
  for (const row of rows.values()) row.weights = row.weights.map((one) => (Math.abs(one) < LEAST_WEIGHT ? 0 : one));
  return { biases, rows };
}

function report() {
  const { biases, rows } = fit(lines.filter((_, at) => at % HELD_OUT !== 0));
  const held = lines.filter((_, at) => at % HELD_OUT === 0);
  const results = held.map(({ cues, label }) => {
    const probabilities = probabilitiesOf(
      biases,
      cues.flatMap((cue) => rows.get(cue) ?? []),
      cueScale(cues.length),
    );
    return {
      place: probabilities.filter((one) => one > probabilities[label]).length,
      loss: -Math.log(probabilities[label]),
    };
  });
  const within = (places) => ((100 * results.filter(({ place }) => place < places).length) / held.length).toFixed(1);
  const loss = results.reduce((sum, one) => sum + one.loss, 0) / held.length;
  console.log(
    `Of ${held.length} lines held out, the right task is first for ${within(1)}%, and among three for ${within(3)}%. Log loss ${loss.toFixed(3)}.`,
  );
}

function write({ biases, rows: byCue }) {
  const rows = [...byCue.keys()].sort().flatMap((cue) => {
    const { labels, weights } = byCue.get(cue);
    const cells = [...weights].flatMap((weight, at) => (weight === 0 ? [] : encodeWeight(labels[at], weight)));
    return cells.length > 0 ? `${cue} ${cells.join("")}\n` : [];
  });
  const prose = [...lines.map(({ text }) => text), ...TECHNOLOGIES.flatMap(({ words }) => words)]
    .join(" ")
    .toLowerCase();
  const words = [...frequencies(prose.match(/\b[a-z]+\b/g))].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
  const initials = Object.entries(Object.groupBy(words, ([word]) => word[0])).sort(([a], [b]) => (a < b ? -1 : 1));
  const source = `// Written by scripts/selection/fit-phrasings.ts. Do not edit.

export const BIASES: Record<string, number> = {
${classes.map((id, at) => `  "${id}": ${biases.weights[at].toFixed(2)},`).join("\n")}
};

/** A line for each cue, in order: its weight for each class that it bears on, by \`encodeWeight\`. */
export const CUE_WEIGHTS = \`${rows.filter(isAscii).join("")}\`;

/** The same, for cues that are not ASCII. One of them would double the memory of the table above. */
export const OTHER_CUE_WEIGHTS = \`${rows.filter((row) => !isAscii(row)).join("")}\`;

/** By first letter, the phrasings' words, the most used first. */
export const WORDS: Record<string, string> = {
${initials.map(([letter, own]) => `  ${letter}: "${own.map(([word]) => word).join(" ")}",`).join("\n")}
};
`;
  fs.writeFileSync(new URL("../../shared/evidence/phrasing-weights.ts", import.meta.url), source);
  console.log(`Wrote ${rows.length} cues and ${words.length} words, in ${source.length} characters.`);
}

report();
write(fit(lines));
