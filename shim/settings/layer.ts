import { existsSync, lstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Tags } from "yaml";
import * as z from "zod";
import { messageOf, newerFormat } from "../../shared/errors.ts";
import { formatBytes, MiB } from "../../shared/limits.ts";
import { readText, stampAt } from "../lib/files.ts";
import { lazily } from "../lib/lazily.ts";
import type { Invocation } from "./places.ts";
import type { Guard } from "./project.ts";
import type { SettingKey, Settings } from "./schema.ts";

/** What one file or the environment says, by dotted key, before it is validated. */
export interface Layer {
  origin: string;
  /** What its relative paths start from. */
  base: string;
  /** Whether that is a folder of the user's, and not the working directory. */
  hasOwnBase?: boolean;
  /** The folder above the working directory that it is in, if it is a project's. */
  folder?: string;
  values: Record<string, unknown>;
  /** What holds where `values` says nothing. */
  defaults?: Partial<Settings>;
  /** What the user called a key, where that is not its name here. */
  spellings?: Record<string, string>;
  /** The files that it looked for, and how each stood. */
  stamps?: Record<string, string>;
  problems: string[];
  /** The one of those problems that kept a whole file from being read. */
  fault?: string;
  /** The keys that it could give, if not all. */
  canSet?: SettingKey[];
  /** The keys of an older tool's file that mean nothing to us, with their values. */
  strangers?: Record<string, unknown>;
  /** Whether other programs keep keys in it too, which are no mistake. */
  isShared?: boolean;
}

const loadYaml = lazily(() => import("./yaml.ts"));

const MAX_FILE_BYTES = 1 * MiB;
const MAX_NOTES = 5;
export const Mapping = z.record(z.string(), z.unknown(), "it is not a list of `key: value` lines");

/** Nothing if the value is not one. */
export const mappingOf = (value: unknown) => (value ? Mapping.safeParse(value).data : undefined);

/** Unlike `existsSync`, true too where a file may be: behind a link that leads nowhere, or in a folder that is locked. */
export function mayExist(path: string): boolean {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return true;
    return !existsSync(dirname(path)) && dirname(path) !== path && mayExist(dirname(path));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOTDIR";
  }
}

const broken = (layer: Layer, fault: string): Layer => ({ ...layer, values: {}, problems: [fault], fault });

/** Reads a YAML or JSON file. One that is missing is empty, and one that is broken is empty with a problem. */
export async function readLayer(
  path: string,
  base: string,
  guard?: Guard,
  customTags?: (tags: Tags) => Tags,
): Promise<Layer> {
  const layer: Layer = { origin: path, base, values: {}, stamps: { [path]: stampAt(path) }, problems: [] };
  if (!mayExist(path)) return layer;
  const refusal = guard?.(path);
  if (refusal) return broken(layer, `${path}: ${refusal}`);
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new Error("a link to it leads nowhere");
    if (!stats.isFile()) throw new Error("it is not a plain file");
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over ${formatBytes(MAX_FILE_BYTES)}`);
    const text = readText(path);
    if (/[\0\ufffd]/.test(text)) throw new Error("it is not UTF-8 text");
    const { value, notes } = (await loadYaml()).readYaml(text, customTags);
    const { data, error } = Mapping.safeParse(value ?? {});
    if (error) throw new Error(error.issues[0]?.message);
    return { ...layer, values: data, problems: notes.slice(0, MAX_NOTES).map((note) => `${path}: ${note}.`) };
  } catch (error) {
    return broken(layer, `${path} is ignored: ${messageOf(error).split(/:?\n/)[0]}. Correct the file.`);
  }
}

/** `spellings` has each key's variable. One that is blank says nothing. */
export function readVariables({ env, cwd }: Invocation, spellings: Record<string, string>): Layer {
  const given = Object.entries(spellings)
    .map(([key, name]) => [key, env[name]?.trim()])
    .filter(([, text]) => text);
  return { origin: "the environment", base: cwd, values: Object.fromEntries(given), spellings, problems: [] };
}

/** The layer without the key that gives its format, or emptied if that is a later release's. */
export function withinFormat(layer: Layer, key: string, known: number): Layer {
  const { [key]: format = known, ...values } = layer.values;
  if (!(Number(format) > known)) return { ...layer, values };
  return broken(layer, newerFormat(layer.origin, Number(format), known).message);
}
