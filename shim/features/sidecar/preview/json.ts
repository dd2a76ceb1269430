// JSON, on one line or many, and JSON Lines.
import { stripAnsi } from "../../../../shared/ansi.ts";
import { MiB } from "../../../../shared/limits.ts";
import { clip, plural } from "../../../../shared/text.ts";
import { readChunks, type StoredOutput } from "../store/source.ts";
import { countWithin, leftOutBetween, nameChunks, type Outline, sizeOf } from "./layout.ts";
import { counter } from "./likeness.ts";
import type { Line } from "./lines.ts";
import { type Item, leavesOf, outlineItems, showValue } from "./records.ts";

/** A larger document is previewed as text. */
const DOCUMENT_BYTES = 16 * MiB;
const COLLECTIONS_SHOWN = 3;

/** A number too long for a double, such as an id, keeps its digits. */
const keepDigits = (_: string, value: unknown, context?: { source?: string }) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value;

function parse(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text) || !/[\]}]$/.test(text.trimEnd())) return undefined;
  try {
    return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? keepDigits : undefined);
  } catch {
    return undefined;
  }
}

interface Parts {
  collections: [string, object][];
  fields: string[];
  /** Its longest string outside them. */
  text: string;
}

/** Parts a document into its collections, which are long arrays and maps of objects, and the values around them. */
function divide(value: unknown, path: string, found: Parts) {
  const entries = typeof value === "object" && value && path.length < 200 ? Object.entries(value) : [];
  if (typeof value === "string" && value.length > found.text.length) found.text = value;
  const objects = entries.filter(([, inner]) => typeof inner === "object").length;
  if (Array.isArray(value) ? entries.length > 5 : objects > 20 || entries.length > 100) {
    found.collections.push([path, value as object]);
  } else if (entries.length === 0) found.fields.push(`${path}=${showValue(leavesOf(value)[0]!.value, 200)}`);
  else for (const [key, inner] of entries) divide(inner, pathTo(path, value as object, key), found);
  return found;
}

const pathTo = (path: string, parent: object, key: string): string =>
  Array.isArray(parent) ? `${path}[${key}]` : `${path}${path && "."}${key}`;

/** A field from each part of a document in turn, so that a long first part leaves room for the totals at the end. */
function byTurns(fields: string[]): string[] {
  const nth = counter();
  const ranked = fields.map((field) => ({ field, turn: nth(field.split(/[.[=]/, 1)[0]!) }));
  return ranked.sort((a, b) => a.turn - b.turn).map(({ field }) => field);
}

const chunkAt = ({ chunkOffsets }: StoredOutput, offset: number): number =>
  chunkOffsets.findLastIndex((first) => first <= offset);

/** The lines of a string that is most of a document, as when a tool wraps a log in JSON. */
function linesIn(text: string, source: StoredOutput, raw: Buffer): Line[] {
  let offset = Math.max(0, raw.indexOf(JSON.stringify(text.slice(0, 40)).slice(0, -1)));
  return text.split("\n").map((line, at) => {
    const chunk = chunkAt(source, offset);
    offset += Buffer.byteLength(JSON.stringify(line));
    return { text: stripAnsi(line).trimEnd(), number: at + 1, chunk };
  });
}

function itemsOf(collection: object, path: string, source: StoredOutput, raw: Buffer): Item[] {
  const entries = Object.entries(collection);
  return entries.map(([key, value], index) => ({
    label: clip(pathTo(path, collection, key), 120),
    value,
    locate(marks) {
      const names = [
        ...(Array.isArray(collection) ? [] : [key]),
        ...marks.sort((a, b) => b.length - a.length).slice(0, 3),
      ];
      const found = names.map((name) => raw.indexOf(JSON.stringify(name))).find((offset) => offset >= 0);
      const offset = found ?? (raw.length * index) / entries.length;
      return chunkAt(source, offset);
    },
  }));
}

/** A few lines may come before the document, such as those with which npm names its script. */
export function outlineDocument(source: StoredOutput, opening: Line[]): Outline | undefined {
  const start = opening.slice(0, 20).find(({ text }) => /^(?:\{\s*(?:"|$)|\[\s*(?:[[{"]|$|-?[\d.]+,))/.test(text));
  if (!start || source.bytes > DOCUMENT_BYTES) return undefined;
  const raw = readChunks(source, 0, source.chunkOffsets.length);
  const whole = stripAnsi(raw.toString());
  const json = whole.slice(whole.indexOf(start.text.slice(0, 100)));
  // jq and go print one indented value after another.
  const root = parse(json) ?? (start.text === "{" ? parse(`[${json.replace(/^\}\s*\n(?=\{)/gm, "},")}]`) : undefined);
  if (!root) return undefined;

  const { collections, fields, text: longest } = divide(root, "", { collections: [], fields: [], text: "" });
  const sized = collections.map(([path, value]) => ({ path, value, json: JSON.stringify(value) }));
  sized.sort((a, b) => b.json.length - a.json.length);
  const largest = sized.slice(0, COLLECTIONS_SHOWN).filter(({ json }) => json.length > sized[0]!.json.length / 10);
  const others = sized.slice(largest.length).map(({ path, json }) => `${path}=${showValue(json, 80)}`);
  const render = (bytes: number) => {
    const room = bytes / (largest.length > 0 ? 6 : 1.5);
    const outer = sizeOf([...fields, ...others]) > room ? byTurns([...fields, ...others]) : [...fields, ...others];
    const shown = outer.slice(0, countWithin(outer, room));
    const text = [`JSON. ${shown.join("; ")}`.trim()];
    if (shown.length < outer.length)
      text.push(leftOutBetween(outer.length - shown.length, "more field", 0, source.chunkOffsets.length - 1));
    for (const [at, { path, value }] of largest.entries()) {
      const items = itemsOf(value, path, source, raw);
      text.push(`${path || "It"} has ${plural(items.length, "item")}.`);
      text.push(...outlineItems(items, (bytes - sizeOf(text)) / (largest.length - at)));
    }
    return text;
  };
  const isWrapper = longest.length > json.length / 2;
  return { render, rest: isWrapper ? linesIn(longest, source, raw) : opening.slice(0, opening.indexOf(start)) };
}

export function outlineJsonLines(lines: Line[]): Outline | undefined {
  const items: Item[] = [];
  const rest: Line[] = [];
  if (lines.filter(({ text }) => text[0] === "{" && text.endsWith("}")).length < lines.length / 2) return undefined;
  for (const line of lines) {
    const value = parse(line.text);
    if (value) items.push({ label: `line ${line.number}`, value, locate: () => line.chunk });
    else if (line.text) rest.push(line);
  }
  const heading = `JSON Lines: ${plural(items.length, "item")} read, from ${nameChunks(lines.map(({ chunk }) => chunk))}.`;
  const render = (bytes: number) => [heading, ...outlineItems(items, bytes - sizeOf([heading]))];
  return items.length > rest.length ? { render, rest } : undefined;
}
