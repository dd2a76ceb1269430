import { hashPair } from "./terms.ts";

const OPENINGS = [
  String.raw`\b(?:do\s+not|don['’]?t|never|not\s+to\s+be|should\s+not\s+be)\s+(?:used?|trigger|invoke|activate|load|apply)` +
    String.raw`(?:\s+(?:this|it|the|skill)){0,2}(?:\s*:|\s+(?:for|when|to|if|on|with|in)\b)`,
  String.raw`(?<=^|[.;(—–-]\s?|\n)(?:not\s+(?:intended\s+|meant\s+)?for|skip\s+(?:for|when))\b`,
];
/** It runs to the end of its sentence, or of the list that it opens. */
const EXCLUSION = new RegExp(String.raw`(?:${OPENINGS.join("|")})((?:[^.!\n]|[.!](?=\S)|\n(?!\n))*)`, "gi");
const MAY_EXCLUDE = /not|n['’]?t|never|skip/i;

/**
 * Parts what an author says a skill is for from what they say it is not for.
 *
 * @example splitExclusions("Tune Postgres. Do not use for MySQL.") // { included: "Tune Postgres. .", excluded: " MySQL" }
 */
export function splitExclusions(text: string): { included: string; excluded: string } {
  if (!MAY_EXCLUDE.test(text)) return { included: text, excluded: "" };
  const clauses = [...text.matchAll(EXCLUSION)].map(([, clause]) => clause);
  return { included: text.replace(EXCLUSION, ""), excluded: clauses.join("\n") };
}

/** What an index files a term under when it speaks against a record. */
export const hashExcluded = (hash: number): number => hashPair(hash, 0);
