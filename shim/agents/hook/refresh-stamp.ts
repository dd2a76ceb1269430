// When a refresh was last started. Apart from the rest, so that an event with nothing to do can ask.
import { statSync } from "node:fs";
import { join } from "node:path";
import { isOld } from "../../catalog/source.ts";
import { writeAtomic } from "../../lib/files.ts";

const stampIn = (home: string): string => join(home, "hook", "refreshed");

export const isRefreshDue = (home: string): boolean =>
  isOld(statSync(stampIn(home), { throwIfNoEntry: false })?.mtimeMs);

export const noteRefresh = (home: string): void => writeAtomic(stampIn(home), "");
