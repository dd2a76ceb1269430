// Placeholders in what the model is given. The team's cache has them filled in already, and no other folder may be written to.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, posix } from "node:path";
import { TEAM } from "../../../shared/activation/lookup.ts";
import { isMarkdown } from "../../../shared/records/kinds.ts";
import { route } from "../../../shared/records/layout.ts";
import { foldName } from "../../../shared/records/names.ts";
import {
  describeArguments,
  fillArguments,
  fillFolders,
  meaningOf,
  PATH_CHAR,
  placeholdersIn,
  type SkillPlace,
} from "../../../shared/records/placeholders.ts";
import { pluginRootsOf } from "../../catalog/local/plugin-root.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { cacheFolderOf, snapshotsIn } from "../../catalog/snapshot-cache.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { escapeText } from "../../conversation/markup.ts";
import { hidesPaths, type PathMode, pathModeOf } from "../../conversation/paths.ts";
import { readText, targetOf, tryOr, withSlashes } from "../../lib/files.ts";
import type { Opened } from "./prepare.ts";

/** A longer request is in the prompt already, and would be repeated for each placeholder. */
const REQUEST_CHARS = 2000;
const PATHS_NOTED = 20;
const PATH_START = new RegExp(`^${PATH_CHAR}*`);

function skillPlaceOf({ name, location, source }: CatalogRecord): SkillPlace {
  const folder = dirname(location);
  return {
    name,
    folder: withSlashes(folder),
    // Few skills ask. One that is linked into a skills folder has its plugin where it really is.
    get plugins() {
      return source.isLocal ? pluginRootsOf(targetOf(folder)).map(withSlashes) : [];
    },
    has: existsSync,
  };
}

/** A path as the user lets the model see it. A `~` would not expand within quotes. */
function shown(path: string, { name, source, location }: CatalogRecord, mode: PathMode): string {
  if (hidesPaths(mode))
    return `skill://${name}@${source.id}/${route(withSlashes(dirname(location)), path)}`.replace(/\/\.$/, "");
  const home = `${withSlashes(homedir())}/`;
  return mode === "home-relative" && path.startsWith(home) ? `$HOME/${path.slice(home.length)}` : path;
}

/** The text of one of a record's files. */
export function filledFile(record: CatalogRecord, file: string, text: string, mode: PathMode): string {
  if (!isMarkdown(file)) return text;
  const isEntry = file === record.location;
  const show = (path: string) => shown(path, record, mode);
  const inCache = mode !== "absolute" && record.source.id === TEAM && withSlashes(cacheFolderOf(record));
  const [first = "", ...others] = inCache ? text.split(inCache) : [text];
  const respelt = first + others.map((rest) => rest.replace(PATH_START, (path) => show(inCache + path))).join("");
  const filled = fillFolders(respelt, skillPlaceOf(record), isEntry, show);
  return isEntry ? describeArguments(filled) : filled;
}

export function filledBody({ record, body, request = "" }: Opened, mode: PathMode): string {
  const filled = filledFile(record, record.location, body, mode);
  const given = request.trim();
  return given && given.length <= REQUEST_CHARS ? fillArguments(filled, given) : filled;
}

/** Whether its text depends on the prompt that named it. */
export const takesRequest = (opened: Opened, mode: PathMode): boolean =>
  filledBody(opened, mode) !== filledBody({ ...opened, request: undefined }, mode);

/** The skills whose entry file a tool call opens, of those that are on disk as they were typed. */
async function openedAsTyped(
  call: string,
  { workspace: { catalog }, history }: Conversation,
): Promise<CatalogRecord[]> {
  const folders = [...call.matchAll(/[\\/]([^\\/]{1,255})[\\/]SKILL\.md/gi)].map(([, folder]) => foldName(folder!));
  if (folders.length === 0 || snapshotsIn(call).length > 0) return [];
  await Promise.all(catalog.sources.map((source) => source.isLocal && source.prepare()));
  const names = new Set([...folders, ...history.advertised.keys(), ...history.named.keys()]);
  return [...names].flatMap((name) => catalog.get(name) ?? []).filter(({ location }) => call.includes(location));
}

/** What the placeholders stand for in each such skill. */
export async function placeholderNotes(call: string, conversation: Conversation): Promise<string[]> {
  const { workspace } = conversation;
  return (await openedAsTyped(call, conversation)).flatMap((record) => {
    const text = tryOr(() => {
      workspace.catalog.assertReadable(record, record.location);
      return readText(record.location);
    }, "");
    const where = skillPlaceOf(record);
    const meanings = placeholdersIn(text).flatMap((one) => {
      const path = meaningOf(one, where, true);
      const typed = posix.join(one.text, one.rest);
      return path === undefined ? [] : `${typed} is ${shown(path, record, pathModeOf(workspace))}`;
    });
    const all = [...new Set(meanings)].slice(0, PATHS_NOTED);
    if (describeArguments(text) !== text) all.push("$ARGUMENTS is the request from the user");
    return all.length > 0 ? escapeText(`In the skill ${record.name}, ${all.join(", and ")}`) : [];
  });
}
