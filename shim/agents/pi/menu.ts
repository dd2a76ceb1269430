import { isPlainText, parseReference } from "../../../shared/activation/references.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { blankCode } from "../../../shared/blank-code.ts";
import { markedProse } from "../../../shared/marks.ts";
import { clip } from "../../../shared/text.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { complete, prefixOf } from "../../catalog/complete.ts";
import { fullToken, shortToken } from "../../catalog/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import type { Completer } from "./host/autocomplete.ts";

export { addCompleter } from "./host/autocomplete.ts";

/** A first sync must not hold up typing. */
const CATALOG_WAIT_MS = 100;
const DESCRIPTION_CHARS = 200;

/** The `$` menu. It writes short tokens, and notes in `accepted` which record each stood for. */
export function referenceCompleter(catalogOf: () => Promise<Catalog>, accepted: Map<string, Specifier>): Completer {
  let offered = new Map<string, CatalogRecord>();
  return {
    trigger: "$",
    async suggest(before) {
      const prefix = prefixOf(before);
      // With a menu open, Enter would replace a variable or an amount.
      const isText = prefix && prefix.length > 1 && isPlainText(prefix);
      if (!prefix || isText || !blankCode(before).endsWith(prefix)) return undefined;
      const catalog = await catalogOf();
      await finishesWithin(catalog.prepare(), CATALOG_WAIT_MS);

      offered = new Map(complete(catalog, prefix).map((record) => [shortToken(catalog, record), record]));
      const items = [...offered].map(([value, { name, kind, source, description }]) => ({
        value,
        label: value.includes("%") ? `$${name}@${source.id}` : value,
        description: clip(`${kind === "skill" ? "" : `[${kind}] `}${markedProse(description)}`, DESCRIPTION_CHARS),
      }));
      return { prefix, items };
    },
    onAccept(value) {
      const record = offered.get(value);
      if (!record) return;
      const { name, id, version = "latest" } = parseReference(fullToken(record)) ?? record;
      accepted.set(value, { name, id, version, namespace: record.source.id.toLowerCase() });
    },
  };
}
