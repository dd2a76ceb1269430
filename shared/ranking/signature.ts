import { splitExclusions } from "./exclusions.ts";
import { countTerms, hashTerm, tokensIn } from "./terms.ts";

/** Raise this when terms, their choice or the reading of an entry change: the Worker then reads every snapshot again. */
export const SIGNATURE_VERSION = 4;
const BODY_TERMS = 128;
const EXAMPLE_TERMS = 200;
const WHEN_TO_USE_TERMS = 200;
const EXCLUDED_ITEMS = { most: 30, terms: 8 };
/** Starts the line of each thing that a record is not for. No term has it. */
const EXCLUDED = "-";
/** A body's opening and its headings say what it is for, so they count twice. */
const OPENING_CHARS = 1000;
const HEADING = /^#{1,6} .*/gm;

interface Text {
  body: string;
  examples?: readonly string[];
  whenToUse?: string;
}

const lineOf = (text: string, most: number): string =>
  tokensIn(text)
    .slice(0, most)
    .map(({ term }) => term)
    .join(" ");

/**
 * What stands in for a record's text in ranking, so that bodies need not be synced: the body's most frequent terms with
 * their counts, then a line with the terms of each example prompt, of `when_to_use`, and of what that excludes.
 *
 * @example signatureOf({ body: "Deploy it.", examples: ["ship to prod"] }) // "deploy:2\nship prod"
 */
export function signatureOf({ body, examples = [], whenToUse = "" }: Text): string {
  const emphasised = [body, body.slice(0, OPENING_CHARS), ...(body.match(HEADING) ?? [])].join("\n");
  const counts = [...countTerms(emphasised)]
    .filter(([term]) => !/^\d+$/.test(term))
    .sort((a, b) => b[1] - a[1])
    .slice(0, BODY_TERMS);
  let room = EXAMPLE_TERMS;
  const lines = examples.map((example) => {
    const terms = tokensIn(example).slice(0, room);
    room -= terms.length;
    return terms.map(({ term }) => term).join(" ");
  });
  const { included, excluded } = splitExclusions(whenToUse);
  const items = excluded.slice(0, EXCLUDED_ITEMS.most).map((item) => lineOf(item, EXCLUDED_ITEMS.terms));
  lines.push(lineOf(included, WHEN_TO_USE_TERMS), ...items.filter(Boolean).map((item) => EXCLUDED + item));
  return [counts.map(([term, count]) => `${term}:${count}`).join(" "), ...lines.filter(Boolean)].join("\n");
}

/** The hashes of a signature's terms. It reads them in place, since a large catalog has millions. */
export function parseSignature(signature: string) {
  const [body = "", ...lines] = signature.split("\n");
  const hashes: number[] = [];
  const counts: number[] = [];
  for (let start = 0, colon = body.indexOf(":"); colon >= 0; colon = body.indexOf(":", start)) {
    const space = body.indexOf(" ", colon);
    const end = space < 0 ? body.length : space;
    const count = Number(body.slice(colon + 1, end));
    if (count > 0) {
      hashes.push(hashTerm(body, start, colon));
      counts.push(count);
    }
    start = end + 1;
  }
  const hashesIn = (line: string) => line.split(" ").map((term) => hashTerm(term));
  const excluded = lines
    .filter((line) => line.startsWith(EXCLUDED))
    .map((line) => hashesIn(line.slice(EXCLUDED.length)));
  return { hashes, counts, phrases: lines.filter((line) => !line.startsWith(EXCLUDED)).map(hashesIn), excluded };
}
