import type { CatalogRecord, Source, Summary } from "./source.ts";

/** A row, and the source that has it. */
export interface Holding {
  source: Source;
  row: Summary;
}

/** A mirror's Router has the one member `upstream/*`, which stands for all of that upstream's skills. */
function membersOf({ source, row: { members, upstream } }: Holding): Summary["members"] {
  if (!upstream || !members?.includes(`${upstream}/*`)) return members;
  const skills = [...source.rows()].filter((row) => row.upstream === upstream && row.kind === "skill");
  return skills.map(({ name }) => ({ name }));
}

export function toRecord({ source, row }: Holding): CatalogRecord {
  const { name, kind, description, manualOnly, version, aliases, tags, autoload, rules, upstream } = row;
  return {
    name,
    kind,
    description,
    manualOnly,
    version,
    aliases,
    tags,
    autoload,
    rules,
    upstream,
    members: membersOf({ source, row }),
    source,
    id: source.idOf(row),
    location: source.locate(row),
    settle: async () => toRecord({ source, row: (await source.settle?.(row)) ?? row }),
    open: () => source.open(row),
  };
}

export function areCopies(a: Holding, b: Holding): boolean {
  if (a.source.locate(a.row) === b.source.locate(b.row)) return a.row.name === b.row.name;
  const snapshot = a.source.snapshotOf(a.row);
  return snapshot !== undefined && snapshot === b.source.snapshotOf(b.row);
}
