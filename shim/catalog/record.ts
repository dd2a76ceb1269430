import type { Specifier } from "../../shared/activation/resolver.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Source, Summary } from "./source.ts";

/** A row, and the source that has it. It is cheap, where a record is not. */
export interface SourceRow {
  source: Source;
  row: Summary;
}

export interface CatalogRecord extends Summary {
  source: Source;
  /** The path of its entry file, which is there once it has been opened. */
  location: string;
  /** Gives its entry file's bytes, and the record that they are of: a pinned or newer snapshot has another location. */
  open(version?: Specifier["version"]): Promise<{ record: CatalogRecord; bytes: Uint8Array }>;
}

export const idOf = ({ source, row }: SourceRow): string | undefined =>
  source.isLocal ? `local:${source.locate(row)}` : row.id;

/** A mirror's Router has the one member `upstream/*`, which stands for all of that upstream's skills. */
function membersOf({ source, row: { members, upstream } }: SourceRow): Summary["members"] {
  if (!upstream || !members?.includes(`${upstream}/*`)) return members;
  const skills = [...source.rows()].filter((row) => row.upstream === upstream && row.kind === "skill");
  return skills.map(({ name }) => ({ name }));
}

async function open({ source, row }: SourceRow, version: Specifier["version"]) {
  const pin = typeof version === "number" && version !== row.version ? version : undefined;
  if (pin && !row.version)
    throw new SluiceError("invalid_request", `${source.id} keeps no versions. Write $${row.name}@${source.id}.`);
  const opened = await source.open(row, pin);
  return { record: toRecord({ source, row: opened.row }), bytes: opened.bytes };
}

export function toRecord({ source, row }: SourceRow): CatalogRecord {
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
    snapshot: row.snapshot,
    trial: row.trial,
    paths: row.paths,
    layout: row.layout,
    negativeExamples: row.negativeExamples,
    members: membersOf({ source, row }),
    source,
    id: idOf({ source, row }),
    location: source.locate(row),
    open: (wanted) => open({ source, row }, wanted),
  };
}

export function areCopies(a: SourceRow, b: SourceRow): boolean {
  if (a.source.locate(a.row) === b.source.locate(b.row)) return a.row.name === b.row.name;
  const snapshot = a.source.snapshotOf(a.row);
  return snapshot !== undefined && snapshot === b.source.snapshotOf(b.row);
}
