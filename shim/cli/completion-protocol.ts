// Completion protocol v1, for editors outside the host. Offsets are UTF-16 units.
import * as z from "zod";
import { markedProse } from "../../shared/marks.ts";
import { entryFileOf } from "../../shared/records/kinds.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { complete, prefixOf } from "../catalog/complete.ts";
import { fullToken } from "../catalog/lookup.ts";
import type { CatalogRecord } from "../catalog/record.ts";

export const CompletionRequest = z
  .object({
    version: z.literal(1),
    text: z.string(),
    cursor: z.int().min(0),
    cwd: z.string().min(1),
    config: z.string().min(1).nullish(),
  })
  .refine(({ text, cursor }) => cursor <= text.length, { path: ["cursor"], error: "It is past the end of the text" })
  .refine(({ text, cursor }) => (text.codePointAt(cursor - 1) ?? 0) <= 0xffff, {
    path: ["cursor"],
    error: "It is inside a character",
  });
export type CompletionRequest = z.infer<typeof CompletionRequest>;

function itemOf(record: CatalogRecord) {
  const { name, kind, source, id, description } = record;
  const type = source.isLocal ? "local" : source.id === "team" ? "team" : "notion";
  return {
    identity: JSON.stringify([
      source.id,
      source.namespace,
      kind,
      type === "notion" ? "notion_page" : type,
      source.id === "catalogs" ? `${id}#${name}` : (id ?? name),
    ]),
    kind,
    source: type,
    ref: `skill://${name}/${entryFileOf(kind)}`,
    value: fullToken(record),
    label: `$${name} [${kind}]`,
    description: markedProse(description) || undefined,
  };
}

export function completionReply({ text, cursor }: CompletionRequest, catalog: Catalog) {
  const prefix = prefixOf(text.slice(0, cursor));
  const failures = catalog.sources.flatMap((source) => {
    const { failure } = source.status();
    return failure ? { sourceId: source.id, ...failure } : [];
  });
  return {
    version: 1,
    edit: prefix ? { from: cursor - prefix.length, to: cursor, len: text.length, prefix } : null,
    items: prefix ? complete(catalog, prefix).map(itemOf) : [],
    failures: failures.length > 0 ? failures : undefined,
  };
}
