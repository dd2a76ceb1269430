import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import { messageOf, newerFormat } from "../../shared/errors.ts";
import { formatBytes, MiB } from "../../shared/limits.ts";
import { readText, stampAt } from "../files.ts";
import { lazily } from "../lazily.ts";

/** What one file or the environment says, by dotted key, before it is validated. */
export interface Layer {
  origin: string;
  /** What its relative paths start from. */
  base: string;
  values: Record<string, unknown>;
  /** What the user called a key, where that is not its name here. */
  spellings?: Record<string, string>;
  /** The files that it looked for, and how each stood. */
  stamps?: Record<string, string>;
  problems: string[];
}

export const loadYaml = lazily(() => import("yaml"));

const MAX_FILE_BYTES = 1 * MiB;
export const Mapping = z.record(z.string(), z.unknown(), "it is not a list of `key: value` lines");

/** Reads a YAML or JSON file. One that is missing is empty, and one that is broken is empty with a problem. */
export async function readLayer(path: string, base: string): Promise<Layer> {
  const layer: Layer = { origin: path, base, values: {}, stamps: { [path]: stampAt(path) }, problems: [] };
  if (!existsSync(path)) return layer;
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is over ${formatBytes(MAX_FILE_BYTES)}`);
    const text = readText(path);
    if (/[\0\ufffd]/.test(text)) throw new Error("it is not UTF-8 text");
    const { parse } = await loadYaml();
    const { data, error } = Mapping.safeParse(parse(text.replace(/\r\n?/g, "\n"), { logLevel: "error" }) ?? {});
    if (error) throw new Error(error.issues[0]?.message);
    layer.values = data;
  } catch (error) {
    layer.problems.push(`${path} is ignored: ${messageOf(error).split(/:?\n/)[0]}. Correct the file.`);
  }
  return layer;
}

/** The layer without the key that gives its format, or emptied if that is a later release's. */
export function withinFormat(layer: Layer, key: string, known: number): Layer {
  const { [key]: format = known, ...values } = layer.values;
  if (!(Number(format) > known)) return { ...layer, values };
  return { ...layer, values: {}, problems: [newerFormat(layer.origin, Number(format), known).message] };
}
