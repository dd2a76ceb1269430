// Many JSON values of one kind: the fields that they have, and those of them that stand out.
import { stripAnsi } from "../../../../shared/ansi.ts";
import { clip, oneLine, plural } from "../../../../shared/text.ts";
import { COMPARISON, cueOf, LIBRARY, LOCATION, type Tone, toneOfLevel } from "./cues.ts";
import { clipBytes, type Entry, fit, leftOutBetween, NOTE_BYTES, nameChunks, sizeOf } from "./layout.ts";
import { ceilingOf, gistOf, oddValues, patternOf, tally } from "./likeness.ts";
import { isTrouble } from "./rows.ts";

export interface Item {
  /** Its place, such as `jobs[3]` or `line 12`. */
  label: string;
  value: unknown;
  /** The chunk that has it, given some of its values that no other item has. */
  locate: (marks: string[]) => number;
}

/** A scalar in an item. Its `field` is its path without indexes, and `owner` is the one of several elements that holds it. */
interface Leaf {
  field: string;
  owner: string;
  value: string;
}

interface Column {
  counts: Map<string, number>;
  odd: Set<string>;
  /** Few of the items have it. */
  isRare: boolean;
  /** A number above this is far beyond the others. */
  ceiling: number;
}

const LEVEL = /(?:^|\.)@?(?:level|lvl|severity|levelname|log_?level)$/i;
const IDENTITY =
  /(?:^|\.)(?:id|key|name|title|test|package|file|path|ur[il]|route|line|number)$|(?:Id|_id|Name|_name|Path|startLine)$/i;
const EMPTY = /^(?:null|false|0|\[\]|\{\}|)$/;
const WEIGHTS: Partial<Record<Tone, number>> = { failure: 8, error: 8, suspect: 3, warning: 1 };
const MISSING = "(missing)";
const FEW = 8;
const VALUE_CHARS = 300;
/** The more items stand out, the less is said of each. */
const ITEM_CHARS = { most: 800, least: 400 };

export function leavesOf(value: unknown, field = "", owner = "", leaves: Leaf[] = []): Leaf[] {
  const entries = typeof value === "object" && value && field.length < 200 ? Object.entries(value) : undefined;
  if (!entries?.length) leaves.push({ field, owner, value: entries ? JSON.stringify(value) : String(value) });
  for (const [key, inner] of entries ?? []) {
    const isOneOfMany = typeof inner === "object" && entries!.length > 1;
    if (!Array.isArray(value)) leavesOf(inner, field ? `${field}.${key}` : key, owner, leaves);
    else leavesOf(inner, `${field}[]`, isOneOfMany ? `${owner}${field}[${key}]` : owner, leaves);
  }
  return leaves;
}

/** A value on one line, and a stack trace in it without the frames of libraries. */
export function showValue(value: string, chars = VALUE_CHARS): string {
  const lines = stripAnsi(value.slice(0, 8000)).split("\n");
  return clip(oneLine(lines.filter((line, at) => at === 0 || !LIBRARY.test(line)).join(" ")), chars) || '""';
}

function kindOf(value: string): string {
  if (value === MISSING || value === "null" || value === "") return value;
  if (/^-?\d+(?:\.\d+)?$/.test(value)) return value[0] === "-" ? "negative" : "number";
  return "text";
}

/** Gives an item a leaf for each field that it lacks and nearly all the others have. */
function addMissing(items: Leaf[][]): void {
  const counts = tally(items.flat().flatMap(({ field }) => (field.includes("[]") ? [] : field)));
  const usual = [...counts].filter(([, count]) => count < items.length && count >= items.length * 0.97);
  for (const leaves of usual.length > 0 ? items : []) {
    const own = new Set(leaves.map(({ field }) => field));
    const lacking = usual.filter(([field]) => !own.has(field));
    // One that lacks many is of another kind, and its own fields tell more.
    if (lacking.length <= 2) leaves.push(...lacking.map(([field]) => ({ field, owner: "", value: MISSING })));
  }
}

function columnsOf(items: Leaf[][]): Map<string, Column> {
  const columns = new Map<string, Column>();
  for (const [field, leaves] of Map.groupBy(items.flat(), (leaf) => leaf.field)) {
    const counts = tally(leaves.map(({ value }) => value));
    const isRare = leaves.length <= Math.max(2, items.length * 0.03) && items.length >= 12;
    const ceiling = ceilingOf(leaves.map(({ value }) => Number(value)));
    const odd = oddValues(counts);
    const kinds = tally(leaves.map(({ value }) => kindOf(value)));
    const oddKinds = oddValues(kinds);
    // A hash or a name may be all digits by chance.
    oddKinds.delete("number");
    for (const value of oddKinds.size > 0 ? counts.keys() : []) if (oddKinds.has(kindOf(value))) odd.add(value);
    columns.set(field, { counts, odd, isRare, ceiling });
  }
  return columns;
}

function describeColumn([field, { counts }]: [string, Column]): string {
  const common = [...counts].sort((a, b) => b[1] - a[1]);
  const example = showValue(common[0]![0], 40);
  if (counts.size === 1 || counts.size > 6) return `${field || "value"}${counts.size > 1 ? " like " : "="}${example}`;
  return `${field}=${common.map(([value, count]) => `${showValue(value, 30)} (${count})`).join(" | ")}`;
}

/** How much each leaf stands out. An item's own level outranks the words in it. */
function weigh(leaves: Leaf[], columns: Map<string, Column>, toneOf: (value: string) => Tone): number[] {
  const level = leaves.find(({ field, owner }) => !owner && LEVEL.test(field));
  const stated = level && toneOfLevel(level.value);
  return leaves.map((leaf) => {
    const { field, value } = leaf;
    const { odd, isRare, ceiling, counts } = columns.get(field)!;
    if (leaf === level && stated) return 3 * (WEIGHTS[stated] ?? 0);
    const isOdd = odd.has(value) || Number(value) > ceiling || (isRare && !EMPTY.test(value));
    const isTelling = !stated && !IDENTITY.test(field) && (counts.size > 1 || isRare);
    const tone = isTelling ? toneOf(value) : "plain";
    const isUsual = tone !== "failure" && counts.get(value)! > FEW;
    return (isOdd ? 2 : 0) + (isUsual ? 0 : (WEIGHTS[tone] ?? 0));
  });
}

const strongest = (weights: number[]): number => weights.reduce((a, b) => Math.max(a, b), 0);

/** What stands out in an item, with what identifies it and each element on the way, and then what is beside that. */
function describeItem(leaves: Leaf[], weights: number[], columns: Map<string, Column>, chars: number): string {
  const bar = strongest(weights) / 3;
  const owners = [...new Set(leaves.filter((_, at) => weights[at]! > bar).map(({ owner }) => owner))].slice(0, 20);
  const ranked = leaves.flatMap((leaf, at) => {
    const { field, owner, value } = leaf;
    const { counts, isRare } = columns.get(field)!;
    const isOnTheWay = !owner || owners.some((other) => other.startsWith(owner));
    if (
      !isOnTheWay ||
      (!weights[at] && ((counts.size === 1 && !isRare) || (EMPTY.test(value) && !IDENTITY.test(field))))
    )
      return [];
    const rank = IDENTITY.test(field) ? 100 : weights[at]! + Number(/(?:msg|message)$/i.test(field));
    const name = field
      .split(".")
      .slice(-2)
      .join(".")
      .replace(/^.*\[\]\./, "");
    return [{ at, rank, value, text: `${name && `${name}=`}${showValue(value, rank ? VALUE_CHARS : 60)}` }];
  });
  const shown = new Map<string, (typeof ranked)[number]>();
  let size = 0;
  for (const leaf of ranked.sort((a, b) => b.rank - a.rank)) {
    const key = leaf.value.length > 12 ? leaf.value : leaf.text;
    if (shown.has(key) || size + leaf.text.length > (leaf.rank ? chars : chars / 3)) continue;
    shown.set(key, leaf);
    size += leaf.text.length + 2;
  }
  return [...shown.values()]
    .sort((a, b) => a.at - b.at)
    .map(({ text }) => text)
    .join(", ");
}

export function outlineItems(items: Item[], bytes: number): string[] {
  const leaves = items.map(({ value }) => leavesOf(value));
  addMissing(leaves);
  const columns = columnsOf(leaves);
  const tones = new Map<string, Tone>();
  const toneOf = (value: string): Tone => {
    if (!/[a-z]{3}/i.test(value)) return "plain";
    if (!tones.has(value)) {
      const text = stripAnsi(value.slice(0, VALUE_CHARS)).split("\n", 1)[0]!;
      const cue = cueOf(text);
      const isComparison = LOCATION.test(text) && COMPARISON.test(text);
      tones.set(value, isTrouble(cue) || isComparison ? "failure" : cue.tone);
    }
    return tones.get(value)!;
  };
  const weighed = items.map((item, at) => {
    const own = leaves[at]!;
    const weights = weigh(own, columns, toneOf);
    const telling = own.filter((leaf, at) => weights[at] || /(?:msg|message)$/i.test(leaf.field));
    const weight = strongest(weights) + Math.min(1, weights.filter(Boolean).length / 10);
    return { item, own, weights, weight, telling };
  });
  type Weighed = (typeof weighed)[number];
  const entryOf = ({ item, own, weights }: Weighed, note = "", chars = ITEM_CHARS.most): Entry => {
    const marks = own.filter(({ field, value }) => columns.get(field)!.counts.get(value) === 1);
    const chunk = item.locate(marks.map(({ value }) => value));
    return {
      chunk,
      text: `${item.label} (${nameChunks([chunk])}): ${describeItem(own, weights, columns, chars)}${note}`,
    };
  };

  // One of each pattern comes before the second of any.
  const keyOf = ({ telling }: Weighed) =>
    telling.map(({ field, value }) => field + patternOf(gistOf(value.slice(0, 200)))).join();
  const families = [
    ...Map.groupBy(
      weighed.filter(({ weight }) => weight > 0),
      keyOf,
    ).values(),
  ];
  const shown = families
    .flatMap((family) => family.map((one, rank) => ({ one, rank, size: family.length })))
    .filter(({ rank, size }) => rank === 0 || size <= FEW)
    .map((found) => ({ ...found, order: found.one.weight / (1 + found.rank) / (1 + Math.log10(found.size)) }))
    .sort((a, b) => b.order - a.order);
  const chars = Math.max(ITEM_CHARS.least, Math.min(ITEM_CHARS.most, (bytes * 0.8) / shown.length));
  const entries = shown
    .slice(0, 200)
    .map(({ one, size }) => entryOf(one, size > FEW ? ` [${size} of this pattern]` : "", chars));

  const usual = [...columns].filter(([, { isRare }]) => !isRare).map(describeColumn);
  const text = [`Fields: ${clipBytes(usual.join("; "), bytes / (entries.length > 3 ? 8 : 4))}`];
  if (entries.length > 0) {
    const room = (shown[0]!.one.weight > 3 ? bytes : bytes * 0.7) - sizeOf(text) - NOTE_BYTES;
    text.push(`${plural(families.flat().length, "item")} unlike the others:`, ...fit(entries, room, "item"));
  }
  const ordinary = weighed.filter(({ weight }) => weight === 0);
  const examples = ordinary.slice(0, entries.length > 0 ? 2 : 20).map((one) => entryOf(one).text);
  while (examples.length > 0 && sizeOf([...text, ...examples]) > bytes * 0.7) examples.pop();
  if (examples.length > 0) text.push(entries.length > 0 ? "The first of the others:" : "The first:", ...examples);
  const left = ordinary.slice(examples.length);
  if (left.length > 0)
    text.push(leftOutBetween(left.length, "other item", entryOf(left[0]!).chunk, entryOf(left.at(-1)!).chunk));
  return text;
}
