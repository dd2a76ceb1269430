// What a few programs would do with their arguments. An option that is not listed means that we cannot tell.

import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { tryOr } from "../../../lib/files.ts";
import type { Stage } from "./pipelines.ts";

export type Deed = { reads: string[] } | { edits: string[] } | { seeks: string; within: string[] } | undefined;

const MAX_ARGUMENTS = 1000;

function optionsOf(flags: string, withValues: string): ParseArgsOptionsConfig {
  const entries = (names: string, type: "boolean" | "string") =>
    names
      .split(" ")
      .filter(Boolean)
      .map((name) => [name, { type, multiple: true, ...(name.length === 1 && { short: name }) }]);
  return Object.fromEntries([...entries(flags, "boolean"), ...entries(withValues, "string")]);
}

const parsed = (args: string[], options: ParseArgsOptionsConfig) =>
  tryOr(() => parseArgs({ args, options, allowPositionals: true }), undefined);

const VIEW = optionsOf("n N number", "");
const LINES = optionsOf("q", "n lines");
const SED = optionsOf("n E r i in-place quiet", "e expression");
const SEARCH = optionsOf(
  "r R n i l w E S H I ignore-case line-number recursive files-with-matches smart-case hidden no-heading",
  "e regexp A B C m g t glob type include exclude exclude-dir color context max-count",
);

function viewer(options: ParseArgsOptionsConfig) {
  return (args: string[]): Deed => {
    const reads = parsed(
      args.filter((word) => !/^-\d+$/.test(word)),
      options,
    )?.positionals;
    return reads && { reads };
  };
}

function sed(args: string[]): Deed {
  // `-i.bak`, and the `-i ''` of BSD.
  const plain = args
    .filter((word, at) => word !== "" || args[at - 1] !== "-i")
    .map((word) => word.replace(/^(-[nEr]*i|--in-place)[.=].*/, "$1"));
  const { values, positionals } = parsed(plain, SED) ?? {};
  if (!values || !positionals) return undefined;
  const scripts = [values.e ?? values.expression ?? positionals.splice(0, 1)].flat();
  if (values.i || values["in-place"]) return { edits: positionals };
  const printsLines =
    (values.n || values.quiet) && scripts.every((script) => /^\d+(?:,(?:\d+|\$))?p$/.test(String(script)));
  return printsLines ? { reads: positionals } : undefined;
}

function perl(args: string[]): Deed {
  const script = args.findIndex((word) => /^-[0-9lapnw]*[eE]$/.test(word));
  const isInPlace = args.slice(0, script + 1).some((word) => /^-[0-9lapnw]*i/.test(word));
  return script >= 0 && isInPlace ? { edits: args.slice(script + 2) } : undefined;
}

function search(args: string[], isRecursive: boolean): Deed {
  const { values, positionals } = parsed(args, SEARCH) ?? {};
  if (!values || !positionals) return undefined;
  const [seeks, another] = [values.e ?? values.regexp ?? positionals.splice(0, 1)].flat();
  const within =
    positionals.length === 0 && (isRecursive || values.r || values.R || values.recursive) ? ["."] : positionals;
  return typeof seeks === "string" && another === undefined ? { seeks, within } : undefined;
}

const PROGRAMS = new Map<string, (args: string[]) => Deed>([
  ...["cat", "less", "more"].map((name) => [name, viewer(VIEW)] as const),
  ...["head", "tail"].map((name) => [name, viewer(LINES)] as const),
  ["sed", sed],
  ["perl", perl],
  ["rg", (args) => search(args, true)],
  ["grep", (args) => search(args, false)],
]);

/** `parseArgs` takes each letter of `-abc` for an argument, and its time grows with the square of their number. */
const countOf = (args: string[]): number =>
  args.reduce((count, word) => count + (/^-[^-]/.test(word) ? word.length - 1 : 1), 0);

export function deedOf({ name = "", args }: Stage): Deed {
  return args.every((word) => word !== undefined) && countOf(args) <= MAX_ARGUMENTS
    ? PROGRAMS.get(name)?.(args)
    : undefined;
}
