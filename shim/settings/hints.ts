import type { Scope } from "./load.ts";
import type { SettingKey } from "./schema.ts";

/** What a feature knows about one of its settings that the schema cannot. */
export interface Hint {
  /** Values to choose from, or for a list, items to tick. Others can still be typed. */
  suggest?(scope: Scope): Promise<{ value: string; note?: string }[]>;
  /** The one spelling of an item, where several mean the same. */
  fold?(item: string): string;
  /** Why a flag cannot be turned on now, if it cannot. */
  obstacle?(): string | undefined;
  /** How things stand now, for the top of its tab. */
  status?(): Promise<string>;
}

export type Hints = Partial<Record<SettingKey, Hint>>;
