// A host's trust in a project does not cover what Sluice reads there, so that needs the user's own word.
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../shared/digest.ts";
import { markedLine } from "../../shared/marks.ts";
import { storedJson, tryOr, writeDurable } from "../lib/files.ts";
import { homeOf, type Invocation, projectRootOf } from "./places.ts";
import type { SettingKey } from "./schema.ts";

const consentFile = storedJson(1, { allowed: z.array(z.string()) }, writeDurable);

/** Something that a project wants: a setting or an item of one, a variable, or to have a file read. */
export type Ask = (
  | { key: SettingKey | "variable"; value: unknown }
  | { key: "read"; value: { path: string; target: string } }
) & {
  /** Whose settings ask, if not the working directory's. */
  folder?: string;
};

export const WAITS_FOR_CONSENT = "so it waits for your consent. See /sluice allow, or `sluice allow`.";

const pathFor = (invocation: Invocation, folder = invocation.cwd): string =>
  join(homeOf(invocation), "consent", `${sha256(folder).slice(0, 32)}.json`);

/** Settings are one folder's, but a link is the same from anywhere in its repository. */
const consentPathOf = (invocation: Invocation, { key, folder }: Ask): string =>
  pathFor(invocation, key === "read" ? projectRootOf(invocation) : folder);

export const consentPathsOf = (invocation: Invocation, projectFolders: string[]): string[] =>
  projectFolders.map((folder) => pathFor(invocation, folder));

export const digestOf = ({ key, value }: Ask): string => sha256(JSON.stringify({ key, value }));

/** Whether the user has allowed an ask in just that form. */
export function isAllowed(invocation: Invocation, ask: Ask): boolean {
  // If a later release wrote the file, `allow` will say so.
  const consent = tryOr(() => consentFile.read(consentPathOf(invocation, ask)), undefined);
  return consent?.allowed.includes(digestOf(ask)) ?? false;
}

export function allow(invocation: Invocation, asks: Ask[]): void {
  for (const [path, some] of Map.groupBy(asks, (ask) => consentPathOf(invocation, ask))) {
    consentFile.write(path, { allowed: [...(consentFile.read(path)?.allowed ?? []), ...some.map(digestOf)] });
  }
}

function describeAsk(ask: Ask): string {
  if (ask.key !== "read") return `${ask.key}: ${JSON.stringify(ask.value)}${ask.folder ? `, in ${ask.folder}` : ""}`;
  const { path, target } = ask.value;
  return path === target ? `read ${path}` : `read ${target}, through the link ${path}`;
}

export const describeAsks = (asks: Ask[]): string =>
  ["This project asks for:", ...asks.map((ask) => `  ${markedLine(describeAsk(ask))}`)].join("\n");
