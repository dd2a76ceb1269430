import { SluiceError } from "../../../shared/errors.ts";
import { describeRevocation, type Revocation } from "../../../shared/records/revocation.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { type Resolution, resolve } from "../../catalog/lookup.ts";
import type { Wanted } from "../../catalog/source.ts";
import { beforeUnspacedProse, findReferences, type Reference } from "./references.ts";

/** By token, what it meant when the user took it from the completion menu. */
export type Accepted = ReadonlyMap<string, Wanted>;

export interface Named {
  reference: Reference;
  /** An unknown one is here only if it was certainly meant as a reference. */
  resolution: Resolution;
}

export const referencesIn = (prompt: string, accepted: Accepted = new Map()): Reference[] =>
  findReferences(prompt).map((reference) => ({ ...reference, ...accepted.get(reference.text) }));

export const revocationFor = ({ name, namespace = "team" }: Wanted, { team }: Catalog): Revocation | undefined =>
  namespace === "team" ? team?.revocationNamed(name) : undefined;

/** Why the team's catalog lacks a name that it once had. */
export function objectionToName(wanted: Wanted, catalog: Catalog): SluiceError | undefined {
  const revocation = revocationFor(wanted, catalog);
  if (revocation) return new SluiceError("revoked", describeRevocation(revocation));
  return (wanted.namespace ?? "team") === "team" ? catalog.team?.refusalOf(wanted.name) : undefined;
}

function without(prompt: string, references: Reference[]): string {
  const ends = [0, ...references.map(({ start, text }) => start + text.length)];
  return ends.map((end, at) => prompt.slice(end, references[at]?.start)).join(" ");
}

/** What a prompt's references stand for, each once, and the prompt without them. A word that names nothing stays text. */
export function resolveReferences(
  prompt: string,
  catalog: Catalog,
  references: Reference[],
): { named: Named[]; prose: string } {
  const byText = new Map<string, Named | undefined>();
  for (const typed of references) {
    if (byText.has(typed.text)) continue;
    const tries = [typed, ...beforeUnspacedProse(typed)].map((reference) => ({
      reference,
      resolution: resolve(catalog, reference),
    }));
    const found = tries.find(({ resolution }) => resolution.outcome !== "unknown");
    const isMeant = () => typed.id || typed.version || objectionToName(typed, catalog);
    byText.set(typed.text, found ?? (isMeant() ? tries[0] : undefined));
  }
  const spans = references.flatMap(({ text, start }) => {
    const reference = byText.get(text)?.reference;
    return reference ? { ...reference, start } : [];
  });
  return { named: [...byText.values()].filter((one) => one !== undefined), prose: without(prompt, spans) };
}
