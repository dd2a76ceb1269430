import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { type Document, isMap } from "yaml";
import { decode } from "../../shared/decode.ts";
import { SluiceError } from "../../shared/errors.ts";
import { tryOr, writeUserFile } from "../lib/files.ts";
import { BOM, change, parse, print, valuesOf } from "./document.ts";
import { readLayer, withinFormat } from "./layer.ts";
import { type Scope, SETTINGS_FORMAT, settingsPathOf } from "./load.ts";
import type { Invocation } from "./places.ts";
import { Project } from "./project.ts";
import { MACHINE_WIDE } from "./project-rules.ts";
import { KEYS, type SettingKey } from "./schema.ts";

/** Values as a file holds them: paths are not expanded, and no preset fills in. */
export type Written = Partial<Record<SettingKey, unknown>>;

const NEW_FILE = `format: ${SETTINGS_FORMAT}\n`;
/** A project's file is meant to be committed. */
export const NEW_MODE = { global: 0o600, project: 0o644 };

export function assertWritable(invocation: Invocation, scope: Scope, path: string): void {
  if (scope === "global") return;
  if (!invocation.trustsProject)
    throw new SluiceError("forbidden", "This project is not trusted, so its file is neither used nor changed.");
  const refusal = new Project(invocation).refusal(path);
  if (refusal) throw new SluiceError("forbidden", `${path}: ${refusal}`);
}

/** Throws if the file is one that must not be rewritten. */
async function open(invocation: Invocation, scope: Scope) {
  const path = settingsPathOf(invocation, scope);
  assertWritable(invocation, scope, path);
  const [problem] = withinFormat(await readLayer(path, dirname(path)), "format", SETTINGS_FORMAT).problems;
  // A link to a file that is not there yet has nothing to lose.
  if (problem && existsSync(path)) throw new SluiceError("conflict", problem);
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.from(NEW_FILE);
  // UTF-16 is written back as UTF-8, which the editors that make it tell by the mark.
  return { path, text: (getBOMEncoding(bytes) ? BOM : "") + decode(bytes) };
}

/** Reads the new text back, since a YAML anchor can tie a key to others, which must not change with it. */
function printIfItSays(document: Document, original: string, wanted: Written): string | undefined {
  const text = print(document, original);
  const reread = parse(text);
  const values = valuesOf(reread);
  return reread.errors.length === 0 && KEYS.every((key) => isDeepStrictEqual(values[key], wanted[key]))
    ? text
    : undefined;
}

/** What one scope's file says. Throws what a save would, if the file cannot be changed. */
export const readWritten = async (invocation: Invocation, scope: Scope): Promise<Written> =>
  valuesOf(parse((await open(invocation, scope)).text));

/**
 * Changes some keys of the file as it is now. `undefined` removes one.
 * @example await saveSettings(invocation, "global", { "selection.maxSkills": 8, skillRoots: undefined });
 */
export async function saveSettings(invocation: Invocation, scope: Scope, changes: Written): Promise<void> {
  const refused = scope === "project" && MACHINE_WIDE.find((key) => changes[key] !== undefined);
  if (refused) throw new SluiceError("forbidden", `${refused} affects every project, so set it in the global scope.`);

  const { path, text } = await open(invocation, scope);
  const document = parse(text);
  const before = valuesOf(document);
  const keys = KEYS.filter((key) => key in changes && !isDeepStrictEqual(changes[key], before[key]));
  if (keys.length === 0) return;
  for (const key of keys) change(document, key, changes[key]);
  if (isMap(document.contents) && document.contents.items.length === 0) change(document, "format", SETTINGS_FORMAT);

  // It throws if an alias has lost its anchor.
  const edited = tryOr(() => printIfItSays(document, text, { ...before, ...changes }), undefined);
  if (!edited) throw new SluiceError("conflict", `This would alter other keys of ${path}. Edit the file by hand.`);
  writeUserFile(path, edited, NEW_MODE[scope]);
}
