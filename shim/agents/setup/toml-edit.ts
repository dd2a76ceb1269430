// Edits TOML a table at a time, so that every other line stays as it is. The caller checks what comes out.
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { tryOr } from "../../lib/files.ts";

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
const at = (table: unknown, keys: string[]): unknown => keys.reduce((one, key) => Object(one)[key], table);
const valuesOf = (table: unknown): Table =>
  Object.fromEntries(Object.entries(table ?? {}).filter(([, value]) => !isTable(value)));

/** Whole numbers keep every digit, and tables are plain objects. */
export const parseToml = (text: string): Table => plain(parse(text, { integersAsBigInt: "asNeeded" })) as Table;

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof Date) return new Date(value);
  return isTable(value) ? Object.fromEntries(Object.entries(value).map(([key, one]) => [key, plain(one)])) : value;
}

/** The keys that a table's first line names. */
function keysOf(section: string): string[] | undefined {
  const header = /^[ \t]*\[(?!\[).*/.exec(section)?.[0];
  const keys: string[] = [];
  let table: unknown = header && tryOr(() => parse(header), undefined);
  for (; isTable(table) && Object.keys(table).length > 0; table = table[keys.at(-1)!])
    keys.push(Object.keys(table)[0]!);
  return keys.length > 0 ? keys : undefined;
}

function print(keys: string[], values: Table): string {
  const header = keys.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".");
  return `[${header}]\n${stringify(values).trim()}`.trim();
}

/** The keys of each table that has values of its own, or nothing at all. */
function tablesIn(table: Table, keys: string[] = []): string[][] {
  const inner = Object.entries(table).flatMap(([key, one]) => (isTable(one) ? tablesIn(one, [...keys, key]) : []));
  return inner.length === 0 || Object.keys(valuesOf(table)).length > 0 ? [keys, ...inner] : inner;
}

/** A comment, and not a `#` in a string. */
const COMMENT = /"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#.*)/g;

/** Makes `text` say `wanted`. A table that differs is written again, with its comments, and a new one goes last. */
export function editToml(text: string, wanted: Table): string {
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const before = parseToml(text);
  const differs = (keys: string[]) =>
    isTable(at(before, keys)) !== isTable(at(wanted, keys)) ||
    !isDeepStrictEqual(valuesOf(at(before, keys)), valuesOf(at(wanted, keys)));
  const written = new Set<string>();

  // Each section starts with the line break before it, and one blank line if it has that.
  const sections = text.split(/((?:\r?\n){1,2})(?=[ \t]*\[)/);
  let result = "";
  for (let index = 0; index < sections.length; index += 2) {
    const [lead, section] = [sections[index - 1] ?? "", sections[index]!];
    const keys = keysOf(section);
    if (!keys || !differs(keys)) {
      result += lead + section;
      continue;
    }
    written.add(JSON.stringify(keys));
    const comments = [...section.matchAll(COMMENT)].flatMap(([, comment]) => comment ?? []);
    const table = isTable(at(wanted, keys)) ? print(keys, valuesOf(at(wanted, keys))).split("\n") : [];
    const lines = [...table, ...comments];
    result += (lines.length > 0 ? lead + lines.join(newLine) : "") + /\s*$/.exec(section)![0];
  }

  const added = tablesIn(wanted).filter((keys) => differs(keys) && !written.has(JSON.stringify(keys)));
  const tables = added.map((keys) => `\n\n${print(keys, valuesOf(at(wanted, keys)))}`.replaceAll("\n", newLine));
  const [end] = /(?:\r?\n)?$/.exec(result)!;
  const whole = result.slice(0, result.length - end.length) + tables.join("") + (text ? end : newLine);
  return /^\s/.test(text) ? whole : whole.trimStart();
}
