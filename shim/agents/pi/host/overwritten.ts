// OMP's `shake` and its pruning overwrite a stored output, with no event before or after.
import { readFile } from "node:fs/promises";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { artifactPath } from "./full-output.ts";
import { JOBS_TYPE } from "./output-messages.ts";
import { textOf } from "./session.ts";

const PLACEHOLDER = /\[shaken ~(\d+) tokens(?: — recover: artifact:\/\/(\d+) \(region (\d+)\))?\]/g;
const HEADING = /^### region (\d+) \(.*, ~(\d+) tok\)\n\n/gm;

type Regions = (region: string, tokens: string) => string | undefined;

/** Reads the file in which a shake saves what it takes. An output may have such headings itself, so this errs towards more. */
export function regionsIn(file: string): Regions {
  const headings = Map.groupBy(file.matchAll(HEADING), ([, region]) => Number(region));
  return (region, tokens) => {
    const heading = headings.get(Number(region))?.find((heading) => heading[2] === tokens);
    if (!heading) return undefined;
    const next = headings.get(Number(region) + 1)?.findLast(({ index }) => index > heading.index);
    return file.slice(heading.index + heading[0].length, next ? next.index - "\n\n".length : -"\n".length);
  };
}

/** The text of a tool's result, or of the message that delivers background jobs. */
function stateOf(entry: SessionEntry): { text: string; isOverwritten: boolean } | undefined {
  if (entry.type === "message" && entry.message.role === "toolResult") {
    const content = entry.message.content.filter(({ type }) => type === "text");
    return { text: textOf({ content }), isOverwritten: "prunedAt" in entry.message };
  }
  if (entry.type !== "custom_message" || entry.customType !== JOBS_TYPE) return undefined;
  const text = textOf(entry);
  return { text, isOverwritten: text.search(PLACEHOLDER) >= 0 };
}

/** What outputs said before they were overwritten: as this process saw them, or else from the shake's own file. */
export class Originals {
  readonly #seen = new Map<string, string>();
  readonly #files = new Map<string, Promise<Regions>>();

  note(ctx: ExtensionContext): void {
    for (const entry of ctx.sessionManager.getBranch()) {
      const state = stateOf(entry);
      if (state && !state.isOverwritten) this.#seen.set(entry.id, state.text);
    }
  }

  #regionsOf(artifact: string, ctx: ExtensionContext): Promise<Regions> {
    const read = async () => {
      const path = await artifactPath(artifact, ctx);
      return regionsIn(path ? await readFile(path, "utf8").catch(() => "") : "");
    };
    if (!this.#files.has(artifact)) this.#files.set(artifact, read());
    return this.#files.get(artifact)!;
  }

  /** Nothing if the entry is as it was, or if its text is gone for good. */
  async of(entry: SessionEntry, ctx: ExtensionContext): Promise<string | undefined> {
    const state = stateOf(entry);
    if (!state?.isOverwritten) return undefined;
    if (this.#seen.has(entry.id)) return this.#seen.get(entry.id);
    let { text } = state;
    for (const [placeholder, tokens, artifact, region] of state.text.matchAll(PLACEHOLDER)) {
      const original = artifact && (await this.#regionsOf(artifact, ctx))(region!, tokens!);
      if (original) text = text.replace(placeholder, () => original);
    }
    if (text !== state.text) this.#seen.set(entry.id, text);
    return this.#seen.get(entry.id);
  }
}
