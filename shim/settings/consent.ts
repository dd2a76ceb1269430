// A host's trust in a project does not cover our file, so what that file would run needs the user's own word.
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../shared/digest.ts";
import { storedJson } from "../files.ts";
import { homeOf, type Surroundings } from "./places.ts";
import type { SettingKey, Settings } from "./schema.ts";

const consentFile = storedJson(1, { allowed: z.array(z.string()) });

/** A part of a project's settings that names a program or an outside service. */
export interface Ask {
  key: SettingKey;
  value: unknown;
}

export const consentPathOf = (surroundings: Surroundings): string =>
  join(homeOf(surroundings), "consent", `${sha256(surroundings.cwd).slice(0, 32)}.json`);

const digestOf = (ask: Ask): string => sha256(JSON.stringify(ask));

export const describeAsks = (asks: Ask[]): string =>
  ["This project's settings ask for:", ...asks.map(({ key, value }) => `  ${key}: ${JSON.stringify(value)}`)].join(
    "\n",
  );

export const allow = (surroundings: Surroundings, asks: Ask[]): void => {
  const path = consentPathOf(surroundings);
  consentFile.write(path, { allowed: [...(consentFile.read(path)?.allowed ?? []), ...asks.map(digestOf)] });
};

/** Takes out of a project's values what the user has not allowed in just that form, and gives it. */
export function withholdUnallowed(values: Partial<Settings>, surroundings: Surroundings): Ask[] {
  const asks: Ask[] = [];
  const isAllowed = (key: SettingKey, value: unknown) => {
    const isKnown = consentFile.read(consentPathOf(surroundings))?.allowed.includes(digestOf({ key, value }));
    if (!isKnown) asks.push({ key, value });
    return isKnown;
  };
  values.sources &&= values.sources.filter((source) => source.type === "filesystem" || isAllowed("sources", source));
  values["gather.sources"] &&= values["gather.sources"].filter((source) => isAllowed("gather.sources", source));
  if (values["codebase.indexBin"] && !isAllowed("codebase.indexBin", values["codebase.indexBin"]))
    delete values["codebase.indexBin"];
  // Emptied, a list would still hide the user's own.
  for (const { key } of asks) if ([values[key]].flat().length === 0) delete values[key];
  return asks;
}
