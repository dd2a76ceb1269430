import { styleText } from "node:util";
import type { ErrorCode, Failure } from "../../shared/errors.ts";
import { marked, markedLine, markedProse, replaceUnseen } from "../../shared/marks.ts";
import { clip } from "../../shared/text.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, denied: 3, unreachable: 4 } as const;

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  no_login: EXIT.denied,
  unauthorized: EXIT.denied,
  forbidden: EXIT.denied,
  unreachable: EXIT.unreachable,
  not_configured: EXIT.unreachable,
  no_provider: EXIT.unreachable,
  internal: EXIT.unreachable,
  busy: EXIT.unreachable,
};

export function fail({ code, message }: Failure): void {
  console.error(`error: ${printable(message)}`);
  process.exitCode = EXIT_BY_CODE[code] ?? EXIT.failed;
}

export interface JsonOption {
  json?: boolean;
}

type Style = Extract<Parameters<typeof styleText>[0], string>;

/** What `paint` has made, which tells our colours from an author's. */
const painted = new Set<string>();
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const COLOURED = /(\x1b\[\d+m[^\x1b]*\x1b\[\d+m)/;

export function paint(style: Style, text: string): string {
  const styled = styleText(style, marked(text));
  painted.add(styled);
  return styled;
}

/** Text with our own colours, and a mark for anything else that a terminal would act on or not draw. */
export const printable = (text: string): string =>
  text
    .split(COLOURED)
    .map((piece) => (painted.has(piece) ? piece : marked(piece)))
    .join("");

const escaped = (run: string): string =>
  run.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** JSON has escapes of its own, so a program still reads the exact text. */
export const printJson = (value: unknown): void =>
  console.log(replaceUnseen(JSON.stringify(value ?? null, null, 2), escaped));

/** Prints `value` as JSON if that was asked for, and else what `describe` makes of it. */
export function print<T>({ json }: JsonOption, value: T, describe: (value: T) => string | string[]): void {
  if (json) printJson(value);
  else console.log([describe(value)].flat().map(printable).join("\n"));
}

/** Shows what is about to happen, and asks. Without a terminal, running the command was the answer. */
export async function confirm(preview: string, { yes }: { yes?: boolean }): Promise<boolean> {
  console.error(printable(preview));
  if (yes || !process.stdin.isTTY || !process.stderr.isTTY) return true;
  const prompts = await import("@clack/prompts");
  return (await prompts.confirm({ message: "Go on?", initialValue: false, output: process.stderr })) === true;
}

export const warn = (message: string): void => console.error(`warning: ${markedProse(message)}`);

/** Aligned columns. On a terminal the last one is cut to fit. */
export function table(header: string[], rows: (string | number)[][]): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => markedLine(String(cell)).replaceAll("\t", " ")));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row, at) => {
    const whole = row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell));
    const line = clip(whole.join("  ").trimEnd(), process.stdout.columns || Infinity);
    return at === 0 ? paint("dim", line) : line;
  });
}

/** By heading, the field that a column shows, or a way to work it out. */
type Columns<T> = Record<string, keyof T | ((item: T) => string)>;

export function printTable<T>(options: JsonOption, items: T[], ifNone: string, columns: Columns<T>): void {
  const rowOf = (item: T) =>
    Object.values(columns).map((column) =>
      typeof column === "function" ? column(item) : [item[column]].flat().join(", "),
    );
  print(options, items, () => (items.length > 0 ? table(Object.keys(columns), items.map(rowOf)) : ifNone));
}
