// The records that the team requires in this repository. No setting has a say in them.
import { TEAM } from "../../../shared/activation/lookup.ts";
import { requirementOf } from "../../../shared/activation/requests.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { markedLine } from "../../../shared/marks.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { attributes } from "../../conversation/markup.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { type Opened, openWithin } from "./prepare.ts";
import { openingTagOf } from "./render.ts";
import type { Note } from "./withdrawals.ts";

/** How long a download is waited for. The shorter wait is for a Worker that is known to fail. */
const WAIT_MS = { usually: 5000, whileFailing: 300 };

/** Throws why a required record cannot be had. */
export async function openRequired(name: string, catalog: Catalog, leftMs = Infinity): Promise<Opened> {
  const record = catalog.get(name, TEAM);
  if (!record) {
    const removed = new SluiceError("not_found", "It has left the catalog. Ask its maintainers.");
    throw catalog.whyMissing({ name }) ?? removed;
  }
  const waitMs = record.source.status().failure ? WAIT_MS.whileFailing : WAIT_MS.usually;
  return openWithin(requirementOf(record), Math.min(waitMs, leftMs), "The next prompt tries again.");
}

export const describeMissing = (name: string, error: unknown): string =>
  `${name} is required in this repository, and is missing. ${markedLine(messageOf(error))}`;

function unseenIn({ workspace, sees }: Conversation): string[] {
  const { catalog } = workspace;
  return [...catalog.scoping.required].filter((name) => {
    const record = catalog.get(name, TEAM);
    return !record || !sees(openingTagOf(record, pathModeOf(workspace)));
  });
}

/** Those that the model does not see. The user is told once of each that cannot be had, and the prompt goes on. */
export async function loadRequired(conversation: Conversation, leftMs?: number) {
  const { workspace, notices } = conversation;
  const { catalog } = workspace;
  if (unseenIn(conversation).some((name) => catalog.get(name, TEAM))) await catalog.check("load");

  const tried = unseenIn(conversation);
  const opening = tried.map(async (name) => {
    const key = `the required ${name} is missing`;
    try {
      const opened = await openRequired(name, catalog, leftMs);
      notices.forget(key);
      return opened;
    } catch (error) {
      notices.once(describeMissing(name, error), key);
      return [];
    }
  });
  return { tried, opened: (await Promise.all(opening)).flat() };
}

/** `claude -p`, `codex exec` and `opencode run` show no notices, so the model is asked to pass the word on. */
export function missingNotes(conversation: Conversation, tried: string[], opened: Opened[]): Note[] {
  const news = "This repository requires that skill, and it could not be loaded. Say so in your answer.";
  return tried
    .filter((name) => !opened.some(({ record }) => record.name === name))
    .map((name) => ({ forModel: `<sluice-note ${attributes({ missing: name })}>${news}</sluice-note>` }))
    .filter(({ forModel }) => !conversation.sees(forModel));
}
