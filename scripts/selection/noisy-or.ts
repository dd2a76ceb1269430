// Fits one logistic model for each route, where a skill is needed if any of its leads says so.
import { randomFrom } from "../bench/random.ts";

const STEPS = 2500;
const BATCH = 256;
const RATE = 0.1;
const DECAY = 1e-5;
/** Most candidates are wrong. */
const FIRST_BIAS = -4;

/** Adds the gradient of an example's log loss. */
function addGradient(gradient, vector, { leads, label, weight }, share) {
  const each = leads.map(({ places, values }) => {
    let sum = 0;
    for (let at = 0; at < places.length; at++) sum += vector[places[at]] * values[at];
    return 1 / (1 + Math.exp(-sum));
  });
  const any = Math.max(1e-9, 1 - each.reduce((none, one) => none * (1 - one), 1));
  leads.forEach(({ places, values }, n) => {
    const slope = share * weight * each[n] * (1 - label / any);
    for (let at = 0; at < places.length; at++) gradient[places[at]] += slope * values[at];
  });
}

/** An example has a `label` from 0 to 1, a `weight`, and `leads` with a `route` and `signals`. Gives weights by route. */
export function fitNoisyOr(examples) {
  const places = new Map();
  const placeOf = (key) => places.get(key) ?? places.set(key, places.size).get(key);
  const packed = examples.map((example) => ({
    ...example,
    leads: example.leads.map(({ route, signals }) => ({
      places: Object.keys(signals).map((name) => placeOf(`${route} ${name}`)),
      values: Object.values(signals),
    })),
  }));
  // Few candidates are right, so each batch draws those apart from the rest, and weighs both by their number.
  const groups = Object.values(Object.groupBy(packed, ({ label }) => label > 0));
  const vector = Float64Array.from(places.keys(), (key) => (key.endsWith(" bias") ? FIRST_BIAS : 0));
  const [first, second] = [new Float64Array(places.size), new Float64Array(places.size)];
  const random = randomFrom(1);

  for (let step = 1; step <= STEPS; step++) {
    const gradient = vector.map((weight) => DECAY * weight);
    for (const group of groups)
      for (let n = 0; n < BATCH; n++)
        addGradient(gradient, vector, group[random(group.length)], group.length / packed.length / BATCH);
    // Adam, with a rate that falls to nothing.
    gradient.forEach((slope, at) => {
      first[at] += 0.1 * (slope - first[at]);
      second[at] += 0.01 * (slope ** 2 - second[at]);
      vector[at] -= (RATE * (1 - step / STEPS) * first[at]) / (Math.sqrt(second[at] / (1 - 0.99 ** step)) + 1e-9);
    });
  }

  const weights = { words: {}, task: {}, stack: {} };
  for (const [key, at] of places) {
    const [route, name] = key.split(" ");
    weights[route][name] = Number(vector[at].toFixed(2));
  }
  return weights;
}
