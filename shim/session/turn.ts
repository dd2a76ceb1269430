import type { CatalogRecord } from "../catalog/source.ts";
import type { Session } from "../host/session.ts";
import { type Choice, type History, historyOf } from "./marker.ts";

/** What a feature knows of the conversation when a prompt arrives. */
export interface Turn {
  history: History;
  /** Whether the model still sees exactly this text. */
  sees(text: string): boolean;
  /** Tells the user, once a session for each message. */
  warn(message: string): void;
}

export function turnOf(session: Session, warn: Turn["warn"]): Turn {
  let visible: string[] | undefined;
  return {
    history: historyOf(session.markers()),
    sees(text) {
      visible ??= session.visibleTexts();
      return visible.some((seen) => seen.includes(text));
    },
    warn,
  };
}

export const choiceOf = ({ name, source, version }: CatalogRecord, why: string): Choice => ({
  name,
  source: source.id,
  version,
  why,
});
