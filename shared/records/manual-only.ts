import * as z from "zod";
import { isWithin } from "../edits.ts";

const DISABLE = "disablemodelinvocation";

/** By key in lower case without its punctuation, the value that keeps a record from the model. */
const MANUAL_WHEN = new Map([
  // Claude Code and Pi
  [DISABLE, true],
  // OMP
  ["hide", true],
  ["enabled", false],
  // Codex
  ["allowimplicitinvocation", false],
  // OpenCode
  ["opencodeautoinvoke", false],
]);
/** Under `metadata` or `policy`, these mean other things. */
const TOP_LEVEL_ONLY = ["hide", "enabled"];

const Flag = z.union([z.boolean(), z.number().transform(String).pipe(z.stringbool()), z.stringbool()]);
const Group = z.record(z.string(), z.unknown()).catch({});

/** A key however it is punctuated: `disable_model_invocation` and `disableModelInvocation` are one. */
export const plainKey = (key: string): string => key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export interface Field {
  /** As it was written, from the top: `metadata.hooks`. */
  key: string;
  plain: string;
  value: unknown;
  isNested: boolean;
}

/** The top-level fields, and those under `metadata`, where the specification wants each agent's own, or Codex's `policy`. */
export const fieldsIn = (fields: Record<string, unknown>): Field[] =>
  Object.entries(fields).flatMap(([key, value]) => [
    { key, plain: plainKey(key), value, isNested: false },
    ...Object.entries(/^(?:metadata|policy)$/i.test(key) ? Group.parse(value) : {}).map(([inner, one]) => ({
      key: `${key}.${inner}`,
      plain: plainKey(inner),
      value: one,
      isNested: true,
    })),
  ]);

/** Nothing if it is neither true nor false. */
export const flagOf = (value: unknown): boolean | undefined => Flag.safeParse(value).data;

/** Each key that says whether a record loads only by name. `isManual` is absent when its value cannot be read. */
export const manualFlagsIn = (fields: Record<string, unknown>): { key: string; isManual?: boolean }[] =>
  fieldsIn(fields)
    .map((field) => (isWithin(2, field.plain, DISABLE) ? { ...field, plain: DISABLE } : field))
    .filter(({ plain, isNested }) => MANUAL_WHEN.has(plain) && !(isNested && TOP_LEVEL_ONLY.includes(plain)))
    .map(({ key, plain, value }) => {
      const flag = flagOf(value);
      return { key, isManual: flag === undefined ? undefined : flag === MANUAL_WHEN.get(plain) };
    });

/** Whoever wrote the key may have meant to keep the record from the model, so only a clear no offers it. */
export const isManualOnly = (fields: Record<string, unknown>): boolean =>
  manualFlagsIn(fields).some(({ isManual }) => isManual !== false);

/** The `skills` command's `metadata.internal`. Under `metadata` only a clear no publishes; beside it, a clear yes does not. */
export const isInternal = (fields: Record<string, unknown>): boolean =>
  fieldsIn(fields).some(({ plain, value, isNested }) => {
    if (!/^(?:metadata)?internal$/.test(plain) || typeof value === "object") return false;
    return flagOf(value) ?? isNested;
  });

/** Claude Code's `user-invocable`, and OpenCode's `opencode/slash`. */
export const menuFlagsIn = (fields: Record<string, unknown>): { key: string; isListed?: boolean }[] =>
  fieldsIn(fields)
    .filter(({ plain }) => /^(?:userinvo[ck]able|opencodeslash)$/.test(plain))
    .map(({ key, value }) => ({ key, isListed: flagOf(value) }));
