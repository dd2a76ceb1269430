// Puts what was decided into words, within the room that the agent gives.
import { TEAM } from "../../shared/activation/lookup.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { spill } from "../catalog/hook-log.ts";
import type { CatalogRecord } from "../catalog/record.ts";
import { choiceOf } from "../conversation/marker.ts";
import { attributes } from "../conversation/markup.ts";
import { hidesPaths, pathModeOf, showPath } from "../conversation/paths.ts";
import { openingTagOf } from "../features/activation/render.ts";
import type { Note } from "../features/activation/withdrawals.ts";
import { renderAdvertisement } from "../features/selection/advertisement.ts";
import type { Offer } from "../features/selection/offers.ts";
import { isInside } from "../lib/files.ts";
import { CLI_ARGV, shellLine } from "../lib/package.ts";
import { homeOf } from "../settings/places.ts";
import type { Capabilities, OpenConversation, Plan } from "./types.ts";

export interface Parts {
  notes?: Note[];
  /** Loaded records, and word of those that were not. */
  blocks?: string[];
  /** The records that `blocks` has. */
  loaded?: Plan["loaded"];
  offers?: Offer[];
  hints?: string[];
}

/** For an agent whose system prompt we can edit, and which has our tools. */
export const SYSTEM_GUIDANCE = `Skills are written procedures for particular tasks. Those that may suit a request are listed after it in \
<sluice-skills>, and stay available. If one fits, read its location, or skill://NAME, before you start. Those in <also> \
are less likely to fit. If none does and a skill would help, call skill_search. A <sluice-loaded> block holds a skill in full: follow it, and do not read it \
again. Paths in a skill are relative to the folder of its location.`;

const GUIDANCE = `Skills are written procedures for particular tasks. Those that may suit a request are listed in \
<sluice-skills>: if one fits, read the file at its location before you start. A <sluice-loaded> block holds a skill in \
full: follow it. Paths in a skill are relative to the folder of its location.`;

/** The command is given only when it is needed, since it shows where Sluice is installed. */
const howToRead = (tools: readonly string[]): string =>
  `A name in <also> is a skill that may fit, and its location is skill://NAME. To read a skill:// location, ${
    tools.includes("skill_read")
      ? "or a skill's file that you cannot open, call skill_read. If no skill fits and one would help, call skill_search."
      : `run: ${shellLine([...CLI_ARGV, "read"])} LOCATION`
  }`;

/** Notes may take this share of a reply. The rest of them come with the next event. */
const NOTES_SHARE = 0.25;
/** Room for the words that point to a file, with a long path. */
const POINTER_BYTES = 600;

const bytesOf = (...texts: string[][]): number => Buffer.byteLength(texts.flat().join("\n\n"));

/** The room that blocks need in a conversation's first reply. */
export const bytesToLoad = (blocks: string[]): number => bytesOf([GUIDANCE], blocks);

/** The longest start of `items` that fits. */
function fitting<T>(items: T[], fits: (start: T[]) => boolean): T[] {
  let count = items.length;
  while (count > 0 && !fits(items.slice(0, count))) count--;
  return items.slice(0, count);
}

/** The cached records whose words the blocks have: those that are loaded, and the members in a Router's index. */
function cachedIn(blocks: string[], loaded: Plan["loaded"], catalog: Catalog): string[] {
  const listed = [...blocks.join("\n").matchAll(/^<member name="([^"]+)"/gm)];
  const members = listed.flatMap(([, name = ""]) => catalog.get(name, TEAM) ?? []);
  return [...loaded.map(({ record }) => record), ...members].flatMap((record) => choiceOf(record, "").cached ?? []);
}

/** Moves blocks into a file, and points to it. Those that the repository requires stay, as far as there is room. */
function withSpill({ blocks = [], loaded = [] }: Parts, { id, workspace, notices }: OpenConversation, room: number) {
  const { catalog, invocation } = workspace;
  const mode = pathModeOf(workspace);
  const required = loaded.flatMap(({ record }) => (catalog.scoping.required.has(record.name) ? record : []));
  const requiredIn = (block: string) => required.find((record) => block.startsWith(openingTagOf(record, mode)));
  const kept = fitting(blocks.filter(requiredIn), (start) => bytesOf(start) + POINTER_BYTES <= room);
  const spilled = blocks.filter((block) => !kept.includes(block));
  for (const { name } of spilled.flatMap((block) => requiredIn(block) ?? []))
    notices.once(`${name} is required in this repository, and does not fit. The model is told to read it from a file.`);

  const file = spill(homeOf(invocation), id, spilled.join("\n\n"), cachedIn(spilled, loaded, catalog));
  const location = showPath(file, hidesPaths(mode) ? "home-relative" : mode);
  const pointer = `<sluice-too-long ${attributes({ location })}>The user asked for skills that do not fit here. Read all of that file now, and follow it.</sluice-too-long>`;
  return { named: [...kept, pointer], spilled };
}

export function compose(
  { notes = [], blocks = [], loaded = [], offers = [], hints = [] }: Parts,
  conversation: OpenConversation,
  { replyBytes, hasGuidance, tools, readableFolders }: Capabilities,
): Pick<Plan, "texts" | "spilled" | "offers"> {
  const { workspace, notices, sees } = conversation;
  const mode = pathModeOf(workspace);
  for (const { forUser } of notes) if (forUser) notices.once(forUser);
  // Those about skills in use go first.
  const allNotes = notes.toSorted((a, b) => Number(!a.forUser) - Number(!b.forUser)).map(({ forModel }) => forModel);
  const told = fitting(allNotes, (start) => start.length === 1 || bytesOf(start) <= replyBytes * NOTES_SHARE);
  const isOutOfReach = ({ location }: CatalogRecord) => readableFolders?.every((one) => !isInside(one, location));
  const usable = offers
    .filter(({ item }) => !workspace.catalog.whyBlocked(item))
    .map((offer) => ({ ...offer, isOutOfReach: isOutOfReach(offer.item) }));
  const isSpeaking = blocks.length + usable.length > 0;
  const hasAddresses =
    hidesPaths(mode) ||
    usable.some((one) => one.nameOnly || one.isOutOfReach) ||
    loaded.some(({ record }) => isOutOfReach(record));
  const guidance = hasGuidance || !isSpeaking ? [] : hasAddresses ? [GUIDANCE, howToRead(tools)] : [GUIDANCE];
  const opening = [...told, ...guidance.filter((text) => !sees(text))];

  const { named, spilled } =
    bytesOf(opening, blocks, hints) > replyBytes && blocks.length > 0
      ? withSpill({ blocks, loaded }, conversation, replyBytes - bytesOf(opening, hints))
      : { named: blocks, spilled: [] };

  const listing = (some: Offer[]) => (some.length > 0 ? [renderAdvertisement(some, mode)] : []);
  const shown = fitting(usable, (start) => bytesOf(opening, named, listing(start), hints) <= replyBytes);
  return { texts: [...opening, ...named, ...listing(shown), ...hints], spilled, offers: shown };
}
