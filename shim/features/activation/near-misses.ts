// Tokens that name nothing, and were probably meant to. A variable in pasted code must get no notice.
import { sourcesNamed, withVersionMeant } from "../../../shared/activation/lookup.ts";
import type { Reference } from "../../../shared/activation/references.ts";
import { isWithin } from "../../../shared/edits.ts";
import { isKnownWord } from "../../../shared/evidence/typos.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { nearName } from "../../catalog/near-names.ts";

const MAX_TRIED = 5;
const LEAST_LETTERS = 5;
/** With more unknown tokens, a prompt is taken to hold code. */
const MOST_IN_PROSE = 3;
/** What follows a variable in code, and no name in prose. */
const CODE = /^(?:[;)]|\s*[-+*/.]?=|\s+(?:[-+*/.<>]|&&|\|\|)\s+\$)/;

/** No language has a hyphen in a variable's name, though `$count-1` is a sum. */
const hasHyphen = ({ text }: Reference): boolean => /^\$[^_]*\p{L}-\p{L}/u.test(text);

function isLoneWord({ text, start, name }: Reference, prompt: string): boolean {
  const after = prompt.slice(start + text.length, start + text.length + 8);
  return /^\$\p{Ll}+$/u.test(text) && name.length >= LEAST_LETTERS && !CODE.test(after) && !isKnownWord(name);
}

function tokenMeantBy(reference: Reference, catalog: Catalog): string | undefined {
  const { name, namespace } = reference;
  const near = () => nearName(catalog, name);
  if (!namespace) return near();
  if (sourcesNamed(catalog.sources, namespace).length > 0) {
    const record = catalog.get(name) ?? catalog.get(near() ?? "");
    return record && `${record.name}@${record.source.id}`;
  }
  const pinned = withVersionMeant(reference, catalog.sources);
  if (pinned) return catalog.get(name, pinned.namespace) && `${name}@${pinned.namespace}@${pinned.version}`;
  const source = catalog.usable.find((one) => one.get(name) && isWithin(1, namespace, one.namespace));
  return source && `${name}@${source.namespace}`;
}

/** What to tell the user of the tokens that were left as text. */
export function nearMisses(unknown: Reference[], prompt: string, catalog: Catalog): string[] {
  const mayBeName = (one: Reference) =>
    hasHyphen(one) ||
    (one.namespace
      ? one.text.includes("@") || sourcesNamed(catalog.sources, one.namespace).length > 0
      : unknown.length <= MOST_IN_PROSE && isLoneWord(one, prompt));
  const tried = unknown.values().filter(mayBeName).take(MAX_TRIED).toArray();
  return tried.flatMap((reference) => {
    const meant = tokenMeantBy(reference, catalog);
    return meant ? `${reference.text} names no record, so it was sent as text. Did you mean $${meant}?` : [];
  });
}
