// For agents that read a skill's files by themselves, and tell of it only afterwards.

import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { TEAM } from "../../../shared/activation/lookup.ts";
import { failureOf } from "../../../shared/errors.ts";
import { markedLine } from "../../../shared/marks.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { cachePathsIn, noteUse, snapshotIn, snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { escapeText } from "../../conversation/markup.ts";
import { isInside, targetOf, tryOr } from "../../lib/files.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { homeOf } from "../../settings/places.ts";
import type { Note } from "./withdrawals.ts";

/** These agents cannot wait for a file, so it has to be on disk before they are told of it. */
export const FETCH_WAIT_MS = 1000;

/** What the model must be told if a tool call has touched a team skill that is withdrawn, or is another login's. */
export async function noteOnRead(call: string, { team, invocation }: Workspace): Promise<Note | undefined> {
  const snapshots = cachePathsIn(call).filter(({ isTeam }) => isTeam);
  if (!team || snapshots.length === 0) return undefined;
  await team.check("load");
  // A project may have a folder that is only named like one of the cache's.
  const whyNot = ({ folder, name, id }: (typeof snapshots)[number]) =>
    existsSync(join(snapshotRootOf(homeOf(invocation)), folder))
      ? team.withdrawals.whyUnreadable({ name, snapshot: id })
      : team.withdrawals.whyBlocked(id);
  const reason = snapshots.map(whyNot).find(Boolean)?.message;
  if (!reason) return undefined;
  const advice = "Do not follow the skill that you just opened, and run none of its files.";
  return { forModel: `<sluice-note>${escapeText(reason)} ${advice}</sluice-note>`, forUser: markedLine(reason) };
}

/** Whether a file is one that publishing a local skill would take, so neither its `.env` nor what a link leads out to. */
export function isOwnFile(record: CatalogRecord, path: string, catalog: Catalog): boolean {
  if (path === record.location) return true;
  const folder = dirname(record.location);
  if (!isInside(folder, path) || !isInside(targetOf(folder), targetOf(path))) return false;
  return tryOr(() => catalog.localFilesOf(record) ?? [], []).some((file) => join(folder, file.path) === path);
}

/** Whether a file is some local skill's own. */
export async function isSkillFile(path: string, { workspace: { catalog }, history }: Conversation): Promise<boolean> {
  await catalog.prepare();
  const given = [history.loaded, history.advertised, history.named].flatMap((choices) => [...choices.keys()]);
  // A skill that a search or a Router has led to is found by its folder's name.
  const records = [...given, ...path.split(sep).map(foldName)].flatMap((name) => catalog.get(name) ?? []);
  return records.some((record) => {
    if (!isOwnFile(record, path, catalog)) return false;
    // A project's SKILL.md can have become a link since it was found.
    catalog.assertReadable(record, path);
    return true;
  });
}

/** Keeps what the conversation was given from eviction, and fetches again what has gone, or whose siblings have changed. */
export async function restoreEvicted({ workspace, history, notices }: Conversation): Promise<void> {
  const { loaded, advertised, read } = history;
  const choices = [...advertised.values(), ...read, ...loaded.values()].filter(({ source }) => source === TEAM);
  const root = snapshotRootOf(homeOf(workspace.invocation));
  const fetches = choices.map(async ({ name, cached = "" }) => {
    const [folder = "", ...below] = cached.split("/");
    const snapshot = snapshotIn(cached);
    const isStale = snapshot && below.length > 1 && workspace.team?.hasStaleSiblings({ name, snapshot });
    if (!isStale && existsSync(join(root, cached))) return noteUse(join(root, folder));
    const isLost = `${cached} has left the catalog`;
    if (!snapshot || notices.has(isLost)) return;
    await workspace.team?.restore({ name, snapshot }).catch((error: unknown) => {
      if (failureOf(error).code === "not_found") notices.remember(isLost);
    });
  });
  await finishesWithin(Promise.all(fetches), FETCH_WAIT_MS);
}
