import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import { findReferences, type Reference } from "./references.ts";

export interface Resolved {
  /** Each record once, however often it is named. */
  wanted: { reference: Reference; record: CatalogRecord; shadowed?: CatalogRecord }[];
  failures: { reference: Reference; reason: string }[];
  /** The prompt without the references that named something. */
  prose: string;
}

export const qualified = ({ name, source }: CatalogRecord): string => `$${name}@${source.id}`;

function without(prompt: string, references: Reference[]): string {
  const ends = [0, ...references.map(({ start, text }) => start + text.length)];
  return ends.map((end, at) => prompt.slice(end, references[at]?.start)).join(" ");
}

/** What a prompt's references stand for. A word that names nothing stays text. */
export function resolveReferences(prompt: string, catalog: Catalog, references = findReferences(prompt)): Resolved {
  const wanted = new Map<string, Resolved["wanted"][number]>();
  const failures: Resolved["failures"] = [];
  const known = new Set<string>();
  for (const reference of new Map(references.map((one) => [one.text, one])).values()) {
    const resolution = catalog.resolve(reference);
    if (resolution.outcome === "unknown") continue;
    known.add(reference.text);
    if (resolution.outcome === "found") {
      wanted.set(resolution.record.location, { reference, ...resolution });
    } else {
      const choices = resolution.choices.map(qualified).join(" or ");
      failures.push({ reference, reason: `Several sources have that name. Write ${choices}.` });
    }
  }
  const named = references.filter(({ text }) => known.has(text));
  return { wanted: [...wanted.values()], failures, prose: without(prompt, named) };
}
