// What the hook keeps for another agent's session. It has tags and digests, and none of a skill's text.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../shared/digest.ts";
import { Marker } from "../conversation/marker.ts";
import { readText, storedJson } from "../lib/files.ts";
import { isLeftover, pathsIn, tryEach } from "../lib/leftovers.ts";

const shape = { texts: z.array(z.string()), markers: z.array(z.unknown()), told: z.array(z.string()) };
export type HookState = z.infer<z.ZodObject<typeof shape>>;

const stateFile = storedJson(2, shape);
/** Format 1 held every text whole. */
const wholeTextFile = storedJson(1, shape);

const OPENING_TAG = /^<[\w-]+(?: [\w-]+="[^"]*")*>/;
const LISTING_TAGS = new RegExp(OPENING_TAG, "gm");

export const sessionsFolderOf = (home: string): string => join(home, "hook", "sessions");
const statePathIn = (folder: string): string => join(folder, "state.json");

export const digestOf = (text: string): string => sha256(text).slice(0, 32);

/** Enough to tell later that the model has this text, or one of Sluice's own tags in it. */
export function outlineOf(text: string): string {
  const tags = text.startsWith("<sluice-skills>") ? text.match(LISTING_TAGS) : OPENING_TAG.exec(text);
  return [digestOf(text), ...(tags ?? [])].join("\n");
}

/** The reason for a choice quotes the skill's words, and the hook never shows it. */
export function withoutReasons({ loaded, advertised, read, ...rest }: Marker): Marker {
  const blank = (choices: Marker["loaded"]) => choices.map((choice) => ({ ...choice, why: "" }));
  return { ...rest, loaded: blank(loaded), advertised: blank(advertised), read: read && blank(read) };
}

function migrated(folder: string): HookState | undefined {
  const old = wholeTextFile.read(statePathIn(folder));
  return (
    old && {
      texts: old.texts.map(outlineOf),
      markers: old.markers.flatMap((marker) => Marker.safeParse(marker).data ?? []).map(withoutReasons),
      told: old.told.map(digestOf),
    }
  );
}

export const readState = (folder: string): HookState | undefined =>
  stateFile.read(statePathIn(folder)) ?? migrated(folder);

export const writeState = (folder: string, state: HookState): void => stateFile.write(statePathIn(folder), state);

function scrubState(folder: string): void {
  if (stateFile.read(statePathIn(folder))) return;
  const state = migrated(folder);
  if (state) writeState(folder, state);
  else rmSync(statePathIn(folder), { force: true });
}

/** Takes skills' text out of every session's files: the spills that `isUnwanted` picks, and older state. Gives what failed. */
export function scrubSessions(home: string, isUnwanted: (spill: string) => boolean, before: number): string[] {
  return tryEach(pathsIn(sessionsFolderOf(home)).flatMap(pathsIn), (path) => {
    if (basename(path) === "state.json") scrubState(dirname(path));
    else if (path.endsWith(".md") ? isUnwanted(readText(path)) : isLeftover(path, before))
      rmSync(path, { force: true });
  });
}
