import { hashPair } from "./terms.ts";

const USE = String.raw`(?:be\s+)?(?:used?|trigger(?:ed)?|invoked?|activated?|load(?:ed)?|appl(?:y|ied))`;
const OPENINGS = [
  String.raw`(?:(?:this\s+skill|it)\s+)?(?:(?:do|should|must)(?:\s+not|n['’]?t)|never|not\s+to)\s+${USE}` +
    String.raw`(?:\s+(?:this|it|the|skill)){0,2}(?:\s*:|\s+(?:for|when|to|if|on|with|in)\b:?)`,
  String.raw`not\s+(?:(?:intended|meant|suitable|designed)\s+)?for\b:?`,
  String.raw`(?:(?:this\s+skill|it)\s+)?does(?:\s+not|n['’]?t)\s+(?:cover|handle|apply\s+to)\b:?`,
  String.raw`skip(?:\s*:|\s+(?:for|when|if)\b:?)|when\s+not\s+to\s+use(?:\s+(?:this|it|skill)){0,2}:?`,
];
/** Only the start of a clause is an instruction: "when workflows don't trigger on forks" is what the skill is for. */
const CLAUSE_START = String.raw`(?<=^|[.,;:(—–\n-] ?|\bbut )`;
/** A list that follows a colon, or else the rest of the sentence. */
const LIST = String.raw`(?<=:)(?:[ \n]{1,4}[-•] [^\n]*)+`;
const REST = String.raw`(?:(?![,—–-]? ?\buse (?:it |this )?(?:when|for)\b)(?:[^.!;\n]|[.!](?=\S)|(?<=e\.g|i\.e)\.|\n(?![\n•-])))*`;
const EXCLUSION = new RegExp(`${CLAUSE_START}(?:${OPENINGS.join("|")})(${LIST}|${REST})`, "gi");
/** A word that every opening has, or the emphasis that may hide one. */
const MAY_EXCLUDE = /\*|\bnot\s|(?:do|does|should|must)n['’]?t\s|never\s|skip/i;
const BETWEEN_ITEMS = /[,;()/]|\n[-•]|\b(?:or|and|e\.g|i\.e|such as)\b/i;

/**
 * Parts what an author says a skill is for from each thing that they say it is not for.
 *
 * @example splitExclusions("Tune Postgres. Not for MySQL or Oracle.") // { included: "Tune Postgres. .", excluded: ["MySQL", "Oracle"] }
 */
export function splitExclusions(text: string): { included: string; excluded: string[] } {
  if (!MAY_EXCLUDE.test(text)) return { included: text, excluded: [] };
  const plain = text.replace(/^([ \t]*)\* /gm, "$1- ").replaceAll("*", "");
  const clauses: string[] = [];
  const included = plain.replace(EXCLUSION, (_, clause: string) => {
    clauses.push(clause);
    return "";
  });
  const items = clauses.flatMap((clause) => clause.split(BETWEEN_ITEMS));
  return { included, excluded: items.map((item) => item.trim()).filter(Boolean) };
}

/** What an index files a term under when it speaks against a record. */
export const hashExcluded = (hash: number): number => hashPair(hash, 0);
