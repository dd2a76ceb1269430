import { styleText } from "node:util";
import type { ErrorCode, Failure } from "../../shared/errors.ts";
import { clip, oneLine } from "../../shared/text.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, denied: 3, unreachable: 4 } as const;

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  no_login: EXIT.denied,
  unauthorized: EXIT.denied,
  forbidden: EXIT.denied,
  unreachable: EXIT.unreachable,
  not_configured: EXIT.unreachable,
  internal: EXIT.unreachable,
};

export function fail({ code, message }: Failure): void {
  console.error(`error: ${printable(message)}`);
  process.exitCode = EXIT_BY_CODE[code] ?? EXIT.failed;
}

export interface JsonOption {
  json?: boolean;
}

type Style = Parameters<typeof styleText>[0];
export const paint = (style: Style, text: string): string => styleText(style, text);

/** An author's text with its line breaks, and without anything that a terminal would act on. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

/** Prints `value` as JSON if that was asked for, and else what `describe` makes of it. */
export function print<T>({ json }: JsonOption, value: T, describe: (value: T) => string | string[]): void {
  console.log(json ? JSON.stringify(value, null, 2) : [describe(value)].flat().join("\n"));
}

/** Shows what is about to happen, and asks. Without a terminal, running the command was the answer. */
export async function confirm(preview: string, { yes }: { yes?: boolean }): Promise<boolean> {
  console.error(preview);
  if (yes || !process.stdin.isTTY || !process.stderr.isTTY) return true;
  return (await (await import("@clack/prompts")).confirm({ message: "Go on?", output: process.stderr })) === true;
}

export const warn = (message: string): void => console.error(`warning: ${oneLine(message)}`);

/** Aligned columns. On a terminal the last one is cut to fit. */
export function table(header: string[], rows: (string | number)[][]): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => oneLine(String(cell))));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row, at) => {
    const whole = row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell));
    const line = clip(whole.join("  ").trimEnd(), process.stdout.columns || Infinity);
    return at === 0 ? paint("dim", line) : line;
  });
}
