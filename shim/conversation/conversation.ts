import { basename, dirname } from "node:path";
import type { Session } from "../agents/pi/host/session.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { Settings } from "../settings/schema.ts";
import { type Choice, type History, historyOf } from "./marker.ts";
import type { PathMode } from "./paths.ts";

/** What a feature knows of the conversation when a prompt arrives. */
export interface Turn {
  history: History;
  pathMode: PathMode;
  /** The prompts and hidden messages that the model still sees. */
  visible(): string[];
  /** Whether one of them has exactly this text. */
  sees(text: string): boolean;
}

/** `arriving` is text that comes with this prompt, and is not in the session yet. */
export function turnOf(session: Session, settings: Settings, arriving = ""): Turn {
  let texts: string[] | undefined;
  const visible = () => {
    texts ??= [...session.visibleTexts(), arriving];
    return texts;
  };
  return {
    history: historyOf(session.markers()),
    pathMode: settings["activation.pathMode"],
    visible,
    sees: (text) => visible().some((seen) => seen.includes(text)),
  };
}

export const choiceOf = ({ name, source, version, location }: CatalogRecord, why: string): Choice => ({
  name,
  source: source.id,
  version,
  cached: source.isLocal ? undefined : `${basename(dirname(location))}/${basename(location)}`,
  why,
});
