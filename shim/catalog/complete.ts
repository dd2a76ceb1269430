import { scopeNamed } from "../../shared/activation/lookup.ts";
import { compareText } from "../../shared/text.ts";
import type { Catalog } from "./catalog.ts";
import type { CatalogRecord } from "./record.ts";
import { type SourceRow, toRecord } from "./record.ts";
import type { Source, Summary } from "./source.ts";

const MAX_ITEMS = 50;
const MAX_PREFIX_CHARS = 256;
const SUBSEQUENCE_FROM = 3;
/** Lower is better: each field's three ways of matching, then subsequences. */
const RANK = { name: 0, alias: 3, description: 6, subsequence: 9, none: 10 };

/** The unfinished reference that ends `before`, from its `$`. */
export const prefixOf = (before: string): string | undefined =>
  /(?<![\\$])\$[\p{L}\p{M}\p{N}_.@%/-]*$/u.exec(before.slice(-MAX_PREFIX_CHARS))?.[0];

function closeness(text: string, query: string): number {
  const at = text.indexOf(query);
  return at < 0 ? Infinity : at > 0 ? 2 : text.length > query.length ? 1 : 0;
}

function isSubsequence(text: string, query: string): boolean {
  let at = -1;
  for (const char of query) {
    at = text.indexOf(char, at + 1);
    if (at < 0) return false;
  }
  return true;
}

/** `toBeat` spares the descriptions, which are most of the text, once the menu is full of names. */
function rankerFor(typed: string): (row: Summary, toBeat: number) => number {
  const query = typed
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-");
  const inProse = new RegExp(`${/^\w/.test(query) ? "\\b" : ""}${query.replaceAll("-", "\\W")}`, "i");
  return ({ name, aliases, description }, toBeat) => {
    const byName = closeness(name, query);
    if (byName < Infinity) return RANK.name + byName;
    const byAlias = aliases ? Math.min(...aliases.map((alias) => closeness(alias, query))) : Infinity;
    if (byAlias < Infinity) return RANK.alias + byAlias;
    if (toBeat < RANK.description) return RANK.none;
    const at = description.search(inProse);
    if (at >= 0) return RANK.description + (at > 0 ? 2 : description.length > query.length ? 1 : 0);
    const isScattered =
      query.length >= SUBSEQUENCE_FROM &&
      (isSubsequence(name, query) || aliases?.some((alias) => isSubsequence(alias, query)));
    return isScattered ? RANK.subsequence : RANK.none;
  };
}

function scopeOf(catalog: Catalog, prefix: string) {
  const [, folder, typed = "", namespace = ""] =
    /^\$(?:([^/@]*)\/)?([^@]*)(?:@(.*))?$/.exec(prefix.toLowerCase()) ?? [];
  const { sources, includes } = scopeNamed(catalog.sources, folder === "" ? "/" : folder);
  const fits = (source: Source) =>
    [source.id, source.namespace].some((label) => label.toLowerCase().startsWith(namespace));
  return { sources: sources.filter((source) => catalog.usable.includes(source) && fits(source)), includes, typed };
}

type Ranked = SourceRow & { rank: number };

const compare = (a: Ranked, b: Ranked): number =>
  a.rank - b.rank || a.row.name.length - b.row.name.length || compareText(a.row.name, b.row.name);

/** The records that a prefix such as `$dep`, `$dep@te` or `$team/dep` may mean, best first. It reads no file. */
export function complete(catalog: Catalog, prefix: string): CatalogRecord[] {
  const { sources, includes, typed } = scopeOf(catalog, prefix);
  const rankOf = rankerFor(typed);
  const best: Ranked[] = [];
  for (const source of sources) {
    for (const row of source.rows()) {
      if (!includes(row) || row.userInvocable === false || !catalog.isForHere(row.name, source)) continue;
      const worst = best[MAX_ITEMS - 1];
      const rank = rankOf(row, worst?.rank ?? RANK.none);
      if (rank === RANK.none || row.pointsTo || (worst && compare({ source, row, rank }, worst) >= 0)) continue;
      const ranked = { source, row, rank };
      best.splice(best.findLastIndex((other) => compare(other, ranked) <= 0) + 1, 0, ranked);
      best.length = Math.min(best.length, MAX_ITEMS);
    }
  }
  return best.map(toRecord);
}
