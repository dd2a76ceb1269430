import { readFileSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isMap, isScalar, isSeq } from "yaml";
import { firstBadLine } from "../../../shared/bad-bytes.ts";
import { decode } from "../../../shared/decode.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { isFields } from "../../catalog/routers/bundles.ts";
import { parse, print } from "../../settings/document.ts";
import { convert } from "./convert.ts";

function convertJson(text: string, indent?: number): string {
  const before: unknown = JSON.parse(text);
  const after = convert(before);
  return isDeepStrictEqual(before, after)
    ? text
    : JSON.stringify(after, null, indent) + /\s*$/.exec(text.slice(-2))![0];
}

function convertLines(text: string): string {
  const lines = text.split("\n").map((line, at) => {
    try {
      return line.trim() ? convertJson(line) : line;
    } catch (error) {
      throw new Error(
        `line ${at + 1}: ${error instanceof SyntaxError ? "It is not JSON. Correct or remove it." : messageOf(error)}`,
      );
    }
  });
  return lines.join("\n");
}

/** Edits the nodes in place, so that comments and layout stay. */
function convertYaml(text: string): string {
  const document = parse(text);
  if (document.errors[0]) throw new Error(document.errors[0].message.split(/:?\n/)[0]);
  const before: unknown = document.toJS();
  const after = convert(before);
  if (isDeepStrictEqual(before, after)) return text;

  function updated(node: unknown, old: unknown, value: unknown): unknown {
    if (isDeepStrictEqual(old, value)) return node;
    if (isScalar(node) && typeof value === "string") return Object.assign(node, { value });
    if (isSeq(node) && Array.isArray(old) && Array.isArray(value)) {
      node.items = node.items.map((item, at) => updated(item, old[at], value[at]));
      return node;
    }
    if (!isMap(node) || !isFields(old) || !isFields(value)) return document.createNode(value);
    for (const [key, child] of Object.entries(value)) {
      const oldKey = key === "routers" && "bundles" in old ? "bundles" : key;
      const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === oldKey);
      if (pair)
        Object.assign(pair, { key: updated(pair.key, oldKey, key), value: updated(pair.value, old[oldKey], child) });
      else node.set(key, child);
    }
    for (const key of Object.keys(old)) if (!(key in value)) node.delete(key);
    return node;
  }
  Object.assign(document, { contents: updated(document.contents, before, after) });
  return print(document, text);
}

const CONVERTERS = new Map([
  [".yml", convertYaml],
  [".yaml", convertYaml],
  [".json", (text: string) => convertJson(text, 2)],
  [".jsonl", convertLines],
]);

/** Writes the converted form of `input` to a new file, and says whether anything had to change. */
export function migrate(input: string, output: string): { changed: boolean } {
  const converter = CONVERTERS.get(extname(input).toLowerCase());
  if (!converter) throw new SluiceError("invalid_request", `${input} must end in .yml, .yaml, .json or .jsonl.`);
  const bytes = readFileSync(input);
  const text = decode(bytes);
  let converted: string;
  try {
    const line = firstBadLine(bytes);
    if (line) throw new Error(`line ${line}: It is not UTF-8 text. Save the file as UTF-8.`);
    converted = converter(text);
  } catch (error) {
    throw new SluiceError("invalid_request", `${input}: ${messageOf(error).replace(/\.$/, "")}. Nothing was written.`);
  }
  try {
    writeFileSync(output, converted, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new SluiceError("conflict", `${output} exists, and is never overwritten. Name a new file.`);
  }
  return { changed: converted !== text };
}
