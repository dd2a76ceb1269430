import { mean } from "./measure.ts";

export const SETS = ["skillsbench", "swe-skills", "author-evals", "model-labelled", "toole-single", "toole-multi"];

export const recallOf = (ids, relevant) => (100 * ids.filter((id) => relevant.includes(id)).length) / relevant.length;

export function ndcgOf(ids, relevant) {
  const gain = (list) => list.slice(0, 10).reduce((sum, id, at) => sum + relevant.includes(id) / Math.log2(at + 2), 0);
  return (100 * gain(ids)) / gain(relevant);
}

/** nDCG@10 and Recall@12 for each set, and their means over the sets. A result is a query with the `ids` found for it. */
export function judge(results) {
  const sets = SETS.map((name) => {
    const own = results.filter(({ set }) => set === name);
    const meanOf = (measure) => mean(own.map(({ ids, relevant }) => measure(ids, relevant)));
    return { ndcg: meanOf(ndcgOf), recall: meanOf(recallOf) };
  });
  return { sets, ndcg: mean(sets.map(({ ndcg }) => ndcg)), recall: mean(sets.map(({ recall }) => recall)) };
}
