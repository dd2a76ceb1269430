import type { CatalogRecord, Source, Summary } from "./source.ts";

/** A row, and the source that has it. */
export interface Holding {
  source: Source;
  row: Summary;
}

export function toRecord({ source, row }: Holding): CatalogRecord {
  const { name, kind, description, manualOnly, version, aliases, tags, autoload, members, rules } = row;
  return {
    ...{ name, kind, description, manualOnly, version, aliases, tags, autoload, members, rules },
    source,
    id: source.idOf(row),
    location: source.locate(row),
    open: () => source.open(row),
  };
}

export function areCopies(a: Holding, b: Holding): boolean {
  if (a.source.locate(a.row) === b.source.locate(b.row)) return a.row.name === b.row.name;
  const snapshot = a.source.snapshotOf(a.row);
  return snapshot !== undefined && snapshot === b.source.snapshotOf(b.row);
}
