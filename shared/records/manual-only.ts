import * as z from "zod";

/** `disable-model-invocation` however it is punctuated, and OMP's `hide`. */
const isFlag = (key: string): boolean => /^(?:disablemodelinvocation|hide)$/.test(key.replace(/[^\p{L}\p{N}]/gu, ""));

const Flag = z.union([z.boolean(), z.number().transform(String).pipe(z.stringbool()), z.stringbool()]);

/** Each key that says whether a record loads only by name. `value` is absent when it cannot be read. */
export const manualFlagsIn = (fields: Record<string, unknown>): { key: string; value?: boolean }[] =>
  Object.keys(fields)
    .filter(isFlag)
    .map((key) => ({ key, value: Flag.safeParse(fields[key]).data }));

/** Whoever wrote the key may have meant to keep the record from the model, so only a clear no offers it. */
export const isManualOnly = (fields: Record<string, unknown>): boolean =>
  manualFlagsIn(fields).some(({ value }) => value !== false);
