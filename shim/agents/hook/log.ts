// What the logs of sessions add up to.
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { sessionsFolderOf } from "../../catalog/hook-folders.ts";
import { type Entry, readEntries } from "../../catalog/hook-log.ts";
import { historyOf, type Marker, markerOf } from "../../conversation/marker.ts";
import { removeTree } from "../../lib/folders.ts";
import { modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";

const KEPT_MS = 30 * DAY_MS;

export function replay(entries: Partial<Entry>[]) {
  const state = {
    texts: [] as string[],
    markers: [] as unknown[],
    told: new Set<string>(),
    requested: [] as Specifier[],
    gists: [] as string[],
  };
  for (const { drops, texts = [], markers = [], told = [], untold = [], requested, gist } of entries) {
    if (drops) state.texts = [];
    if (drops === "all") Object.assign(state, { markers: [], requested: [], gists: [] });
    if (gist !== undefined) state.gists.push(gist);
    state.texts.push(...texts);
    state.markers.push(...markers);
    for (const key of told) state.told.add(key);
    for (const key of untold) state.told.delete(key);
    state.requested = requested ?? state.requested;
  }
  return state;
}

/** A marker of the team's skills whose text any of these logs holds, for a conversation that may come from any of them. */
export function heldIn(logs: Entry[][]): Marker {
  const held = logs.flatMap((entries) => {
    const { loaded, read } = historyOf(replay(entries).markers);
    return [...loaded.values(), ...read].filter(({ cached }) => cached);
  });
  return markerOf({ read: [...new Map(held.map((choice) => [choice.cached, choice])).values()] });
}

/** `project` is the digest of a working directory. */
export const logsIn = (home: string, project: string): Entry[][] =>
  pathsIn(sessionsFolderOf(home))
    .map(readEntries)
    .filter((entries) => entries.some(({ folder = project }) => folder === project));

/** Deletes the sessions that have been idle for a month. */
export function sweepSessions(home: string): void {
  tryEach(pathsIn(sessionsFolderOf(home)), (folder) => {
    const changedAt = Math.max(modifiedAt(folder), ...pathsIn(folder).map(modifiedAt));
    if (Date.now() - changedAt > KEPT_MS) removeTree(folder);
  });
}
