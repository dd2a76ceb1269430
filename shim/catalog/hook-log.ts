// What the hook keeps of another agent's sessions. It is here because a revocation has to reach into it.
import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../shared/digest.ts";
import { parseJson, readText, storedJson, writeAtomic } from "../lib/files.ts";
import { isLeftover, pathsIn, tryEach } from "../lib/leftovers.ts";
import { digestOf, sessionFolderOf, sessionsFolderOf, watchPathOf } from "./hook-folders.ts";

/** What one event changed. It has tags, digests and a prompt's common words, and none of a skill's text. */
const Entry = z.object({
  format: z.literal(1),
  /** A digest of the working directory. */
  folder: z.string().optional(),
  /** Compaction drops the texts and keeps what was chosen. Clearing drops both. */
  drops: z.enum(["texts", "all"]).optional(),
  texts: z.array(z.string()).default([]),
  markers: z.array(z.unknown()).default([]),
  told: z.array(z.string()).default([]),
  untold: z.array(z.string()).default([]),
  /** What a prompt asked to have loaded. */
  requested: z
    .array(
      z.object({
        name: z.string(),
        namespace: z.string().optional(),
        id: z.string().optional(),
        version: z.union([z.int(), z.literal("latest")]).optional(),
      }),
    )
    .optional(),
  /** The common words of a prompt, for its follow-ups. */
  gist: z.string().optional(),
  /** A digest of the path of a Codex session's rollout. */
  rollout: z.string().optional(),
  isFork: z.boolean().optional(),
  /** The type of subagent that a Gemini CLI session is waiting for, or "", and how much of its transcript has been looked at. */
  awaits: z.string().optional(),
  transcriptAt: z.int().optional(),
  /** What was read of `folder`. */
  project: z.object({ technologies: z.record(z.string(), z.number()), dependencies: z.array(z.string()) }).optional(),
});
export type Entry = z.infer<typeof Entry>;

const LOG = "log.jsonl";
const WHOLE_TEXTS = "state.json";
const wholeTextFile = storedJson(1, {
  texts: z.array(z.string()),
  markers: z.array(z.unknown()),
  told: z.array(z.string()),
});

const OPENING_TAG = /^<[\w-]+(?: [\w-]+="[^"]*")*>/;
const LISTING_TAGS = new RegExp(`^<also>.*|${OPENING_TAG.source}`, "gm");

/** Enough to tell later that the model has this text, or one of Sluice's own tags in it. */
export function outlineOf(text: string): string {
  const tags = text.startsWith("<sluice-skills>") ? text.match(LISTING_TAGS) : OPENING_TAG.exec(text);
  return [digestOf(text), ...(tags ?? [])].join("\n");
}

/** One write in append mode, so that hooks which run at once need no lock and lose nothing. */
export function appendEntry(folder: string, entry: Partial<Entry>): void {
  // The reason for a choice quotes the skill's words.
  const line = JSON.stringify({ format: 1, ...entry }, (key, value) => (key === "why" ? "" : value));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The break comes first, so that a line which was cut short spoils no other.
  appendFileSync(join(folder, LOG), `\n${line}`, { mode: 0o600 });
}

/** A session that began under the first release has one file, with every text whole. */
function migrate(folder: string): void {
  const old = wholeTextFile.read(join(folder, WHOLE_TEXTS));
  if (old) appendEntry(folder, { texts: old.texts.map(outlineOf), markers: old.markers, told: old.told.map(digestOf) });
  rmSync(join(folder, WHOLE_TEXTS), { force: true });
}

export function readEntries(folder: string): Entry[] {
  if (existsSync(join(folder, WHOLE_TEXTS))) tryEach([folder], migrate);
  const lines = existsSync(join(folder, LOG)) ? readText(join(folder, LOG)).split("\n") : [];
  return lines.flatMap((line) => Entry.safeParse(line && parseJson(line)).data ?? []);
}

/** Keeps text that is too long for a reply, and gives its path. `cached` are its skills' entry files within the cache. */
export function spill(home: string, id: string, text: string, cached: string[]): string {
  const path = join(sessionFolderOf(home, id), `${sha256(text).slice(0, 12)}.md`);
  // A revocation finds it by these, since a path mode may keep them out of the text.
  writeAtomic(path, [text, ...cached.map((file) => `<!-- snapshots/${file} -->`)].join("\n"));
  return path;
}

/** Takes skills' text out of every session's files: the spills that `isUnwanted` picks, and older state. Gives what failed. */
export function scrubSessions(home: string, isUnwanted: (spill: string) => boolean, before: number): string[] {
  return tryEach(pathsIn(sessionsFolderOf(home)).flatMap(pathsIn), (path) => {
    if (basename(path) === WHOLE_TEXTS) migrate(dirname(path));
    // So that the session's next tool call brings word of it.
    else if (path === watchPathOf(dirname(path))) rmSync(path, { force: true });
    else if (path.endsWith(".md") ? isUnwanted(readText(path)) : isLeftover(path, before))
      rmSync(path, { force: true });
  });
}
