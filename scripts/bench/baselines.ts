// The rankers that Sluice's is measured against. Each gives the ids of the best 12 documents for a query.
import { stem } from "porter2";
import { STOP_WORDS } from "../../shared/ranking/stop-words.ts";

const [K1, B] = [1.2, 0.75];

const plainTerms = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const stemmedTerms = (text) =>
  plainTerms(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);

/** `fieldsOf` gives a document's fields as `[text, weight]`. Each posting's share of the score is worked out ahead. */
function bm25f(documents, fieldsOf, termsOf) {
  const fields = documents.map((document) =>
    fieldsOf(document).map(([text, weight]) => ({ terms: termsOf(text), weight })),
  );
  const means = fields[0].map((_, at) => fields.reduce((sum, own) => sum + own[at].terms.length, 0) / fields.length);
  const index = new Map();
  fields.forEach((own, document) => {
    const frequencies = new Map();
    own.forEach(({ terms, weight }, at) => {
      const each = weight / (1 - B + (B * terms.length) / means[at]);
      for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + each);
    });
    for (const [term, frequency] of frequencies) {
      if (!index.has(term)) index.set(term, { holders: [], shares: [] });
      index.get(term).holders.push(document);
      index.get(term).shares.push(frequency / (K1 + frequency));
    }
  });

  return (query) => {
    const scores = new Float64Array(documents.length);
    for (const term of termsOf(query)) {
      const { holders = [], shares } = index.get(term) ?? {};
      const idf = Math.log(1 + (documents.length - holders.length + 0.5) / (holders.length + 0.5));
      for (let at = 0; at < holders.length; at++) scores[holders[at]] += idf * shares[at];
    }
    const best = [];
    for (let document = 0; document < scores.length; document++) {
      if (scores[document] <= (scores[best[11]] ?? 0)) continue;
      best.splice(best.findLastIndex((other) => scores[other] >= scores[document]) + 1, 0, document);
      best.length = Math.min(best.length, 12);
    }
    return best.map((document) => documents[document].id);
  };
}

export const plainBm25 = (documents) =>
  bm25f(documents, ({ name, description }) => [[`${name} ${description}`, 1]], plainTerms);

export const fieldedBm25 = (documents) =>
  bm25f(
    documents,
    ({ name, description, body = "" }) => [
      [name.replace(/(?<=[a-z])(?=[A-Z])/g, " "), 3],
      [description, 1],
      [body, 0.1],
    ],
    stemmedTerms,
  );
