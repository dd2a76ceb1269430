// An agent's own configuration file, which is changed only if all of it is understood.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { TomlError } from "smol-toml";
import { parse as parseYaml } from "yaml";
import type * as z from "zod";
import { decode } from "../../../shared/decode.ts";
import { describeIssue, messageOf, SluiceError } from "../../../shared/errors.ts";
import { parseJson } from "../../lib/files.ts";
import { BOM, change, parse, print } from "../../settings/document.ts";
import { editJson } from "./json-edit.ts";
import { editToml, parseToml } from "./toml-edit.ts";

/** By top-level key, its new value. `undefined` removes one. */
export type Changes = Record<string, unknown>;

/** What people put in JSON, and not every agent reads. */
export type Extra = "comments" | "trailing commas" | "byte order mark";

function extrasIn(text: string, bom: string): Extra[] {
  const extras = new Set<Extra>(bom ? ["byte order mark"] : []);
  // The text has no other fault.
  visit(text, { onComment: () => extras.add("comments"), onError: () => extras.add("trailing commas") });
  return [...extras];
}

const JSON_SYNTAX = {
  name: "JSON",
  empty: "{}\n",
  parse(text: string): unknown {
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first)
      throw new Error(`${printParseErrorCode(first.error)} at line ${text.slice(0, first.offset).split("\n").length}`);
    // The library's objects have no prototype, and would equal no others.
    return structuredClone(getNodeValue(tree!));
  },
  edit: editJson,
  fix: "Write each key once",
};
const TOML_SYNTAX = {
  name: "TOML",
  empty: "",
  parse: parseToml,
  edit: editToml,
  fix: "Give each table there a `[header]` of its own, in place of `{ … }` or dotted keys",
};
const YAML_SYNTAX = {
  name: "YAML",
  empty: "",
  parse: (text: string): unknown => parseYaml(text, { logLevel: "error" }) ?? {},
  edit(text: string, wanted: Changes, keys: string[]): string {
    const document = parse(text);
    for (const key of keys) change(document, key, wanted[key]);
    return print(document, text);
  },
  fix: "Write it without YAML anchors",
};

const refusal = (path: string, fault: string, fix: string): SluiceError =>
  new SluiceError("conflict", `${path} ${fault}, so it was left alone. ${fix}, then run this again.`);

/** A parser's complaint without its quotation from the file, which may hold the user's keys. */
function faultIn(error: unknown): string {
  const [first = ""] = messageOf(error).split("\n");
  return first.replace(/:$/, "") + (error instanceof TomlError ? ` at line ${error.line}` : "");
}

/** `schema` covers only the keys that may change. A missing or empty file has none. */
export function openConfig<Values>(path: string, schema: z.ZodType<Values>) {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  // It is written back as UTF-8, which would change any other file throughout.
  if (!isUtf8(bytes)) throw refusal(path, "is not UTF-8 text", "Save it as UTF-8");
  const bom = bytes.indexOf(BOM) === 0 ? BOM : "";
  const content = decode(bytes);
  // JSON is YAML too, and should stay JSON.
  const isJson = path.endsWith(".json") || parseJson(content);
  const syntax = path.endsWith(".toml") ? TOML_SYNTAX : isJson ? JSON_SYNTAX : YAML_SYNTAX;
  const text = content.trim() ? content : syntax.empty;

  let parsed: unknown;
  try {
    parsed = syntax.parse(text);
  } catch (error) {
    throw refusal(path, `is not valid ${syntax.name} (${faultIn(error)})`, "Correct it");
  }
  const [issue] = schema.safeParse(parsed).error?.issues ?? [];
  if (issue) throw refusal(path, `is not laid out as its agent expects (${describeIssue(issue)})`, "Correct it");
  // What zod returns has its keys in another order.
  const values = parsed as Values & Changes;

  /** The file's text with these changes, or nothing if it already says the same. */
  function edited(changes: Changes): string | undefined {
    const keys = Object.keys(changes).filter((key) => !isDeepStrictEqual(changes[key], values[key]));
    if (keys.length === 0) return undefined;
    const entries = Object.entries({ ...values, ...changes });
    const wanted = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    try {
      const result = syntax.edit(text, wanted, keys);
      if (isDeepStrictEqual(syntax.parse(result), wanted)) return bom + result;
    } catch {
      // An alias has lost its anchor, or a table is defined twice.
    }
    throw refusal(path, `ties \`${keys.join("`, `")}\` to other keys`, syntax.fix);
  }
  /** Those of `refused` that the file has. */
  const unreadable = (refused: Extra[]): Extra[] =>
    syntax === JSON_SYNTAX ? extrasIn(text, bom).filter((extra) => refused.includes(extra)) : [];
  return { path, values, edited, unreadable };
}
