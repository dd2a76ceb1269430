import { TEAM } from "../../shared/activation/lookup.ts";
import type { Specifier } from "../../shared/activation/resolver.ts";
import type { RepositoryScope } from "../../shared/api/scopes.ts";
import type { SluiceError } from "../../shared/errors.ts";
import { type Match, rank } from "../../shared/ranking/rank.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import { type Scoping, scopingIn, whyElsewhere } from "../../shared/records/repositories.ts";
import type { Pool } from "../../shared/selection/candidates.ts";
import { remotesOf } from "../lib/remotes.ts";
import type { Purpose } from "./checker.ts";
import { LocalSource } from "./local/source.ts";
import { type CatalogRecord, type SourceRow, toRecord } from "./record.ts";
import { RouterCatalogs } from "./routers/source.ts";
import { type HostedSource, isHosted, type RareField, type Source, type Summary } from "./source.ts";
import type { Team } from "./team/team.ts";

/** The id and namespace of the skills that come with Sluice. */
export const BUILTIN = "builtin";

/** Which records a caller has use for. */
export type Filter = (summary: Summary, source: Source) => boolean;

const UNSCOPED = scopingIn([], []);

/** Every source's records as one catalog. Local sources come first, and the first that has a name owns it. */
export class Catalog {
  readonly sources: readonly Source[];
  readonly hosted: readonly HostedSource[];
  readonly routerFiles?: RouterCatalogs;
  readonly #team?: Team;
  readonly #folders: Map<Source, LocalSource>;
  readonly #cwd?: string;
  #scoped?: { scopes: readonly RepositoryScope[]; scoping: Scoping };

  /** `team` says which of its records are withdrawn, limited or required. With no `cwd`, no record is limited or required. */
  constructor(sources: Source[], team?: Team, cwd?: string) {
    this.#team = team;
    this.#cwd = cwd;
    this.sources = sources;
    this.hosted = sources.filter(isHosted);
    this.routerFiles = sources.find((source) => source instanceof RouterCatalogs);
    this.#folders = new Map(sources.filter((source) => source instanceof LocalSource).map((one) => [one, one]));
  }

  /** The sources that are there by the user's doing. */
  get configured(): Source[] {
    return this.sources.filter(({ id }) => id !== BUILTIN);
  }

  get usable(): Source[] {
    return this.sources.filter((source) => !(isHosted(source) && source.isRefused));
  }

  /** What the team requires in this repository, and keeps to others. Git's files are read only if it does either. */
  get scoping(): Scoping {
    const scopes = this.#team?.scopes;
    if (!scopes?.length || !this.#cwd || this.#team?.source.isRefused) return UNSCOPED;
    if (this.#scoped?.scopes !== scopes) this.#scoped = { scopes, scoping: scopingIn(scopes, remotesOf(this.#cwd)) };
    return this.#scoped.scoping;
  }

  /** False for a record that the team keeps to other repositories. */
  isForHere(name: string, source: Source): boolean {
    return source.id !== TEAM || !this.scoping.elsewhere.has(name);
  }

  /** Nothing shadows a required record. `holder` is a source that is known to have the name. */
  #ownerOf(name: string, sources: Source[], holder?: Source): Source | undefined {
    const team = this.#team?.source;
    if (team && this.scoping.required.has(name) && sources.includes(team) && team.get(name)) return team;
    return sources.find((source) => (source === holder || source.get(name)) && this.isForHere(name, source));
  }

  /** Whether the team has taken back a name that it once had. */
  isWithdrawn(name: string): boolean {
    return this.#team?.withdrawals.whyMissing({ name }) !== undefined;
  }

  /** Why a name that the team has, or once had, means nothing here. */
  whyMissing(specifier: Specifier): SluiceError | undefined {
    const { name, namespace = TEAM } = specifier;
    const withdrawn = this.#team?.withdrawals.whyMissing(specifier);
    if (withdrawn || namespace !== TEAM || this.scoping.elsewhere.size === 0) return withdrawn;
    const source = this.#team?.source;
    const row = source?.get(name) ?? source?.rowsCalled(name).find(({ aliases }) => aliases?.includes(name));
    return row && whyElsewhere(this.scoping, row.name);
  }

  async prepare(): Promise<void> {
    // A remote may have been added.
    this.#scoped = undefined;
    await Promise.all(this.sources.map((source) => source.prepare()));
  }

  async refresh(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.refresh()));
  }

  /** Waits a little for a check of the team's catalog, if one is overdue. */
  async check(purpose: Purpose): Promise<void> {
    await this.#team?.check(purpose);
  }

  /** Differs once a check has brought a change. */
  get etag(): string | undefined {
    return this.#team?.etag;
  }

  /** Puts in place and verifies each snapshot that a path or a command line mentions, or throws why it cannot be used. */
  async ensureMentioned(text: string): Promise<void> {
    for (const source of this.hosted) await source.ensureMentioned(text);
  }

  /** Why a record that was chosen a while ago must no longer be used, if it must not. */
  whyBlocked(record: CatalogRecord): SluiceError | undefined {
    const { name, snapshot, source } = record;
    return source.id === TEAM && snapshot ? this.#team?.withdrawals.whyUnreadable({ name, snapshot }) : undefined;
  }

  /** Throws if a file in a record's folder must not be read, as when a project's link waits for consent. */
  assertReadable({ source }: CatalogRecord, path: string): void {
    this.#folders.get(source)?.assertReadable(path);
  }

  /** Throws if a folder of this name was found, and must not be read. */
  assertNotWithheld(name: string): void {
    for (const source of this.#folders.values()) source.assertNotWithheld(name);
  }

  /** The files of a record that is one of the user's own folders. */
  localFilesOf({ source, location }: CatalogRecord): { path: string }[] | undefined {
    return this.#folders.get(source)?.filesBeside(location);
  }

  /** A source's own `requireAutoload` setting, if it has one. */
  requiresAutoload(source: Source): boolean | undefined {
    return this.#folders.get(source)?.requiresAutoload;
  }

  /** Whether the model may be told of a record that the user did not name. */
  readonly isOffered: Filter = (row, source) =>
    isAdvertisable(row) && (row.kind !== "skill" || row.autoload === true || !this.requiresAutoload(source));

  /** The record that owns a name, in the catalog or in one source, as far as is known without looking again. */
  get(name: string, sourceId?: string): CatalogRecord | undefined {
    const source = this.#ownerOf(name, sourceId ? this.usable.filter(({ id }) => id === sourceId) : this.usable);
    return source && toRecord({ source, row: source.get(name)! });
  }

  *records(filter: Filter, having?: RareField): Generator<CatalogRecord> {
    const { usable } = this;
    for (const source of usable) {
      for (const row of source.rows(having)) {
        if (filter(row, source) && this.#ownerOf(row.name, usable) === source) yield toRecord({ source, row });
      }
    }
  }

  /** The built-in skills are left out unless asked for, so that their words do not sway scores that the Worker also gives. */
  pool(filter: Filter, { withBuiltin = false } = {}): Pool<SourceRow, CatalogRecord> {
    const sources = this.usable.filter(({ id }) => withBuiltin || id !== BUILTIN);
    const shelves = sources.flatMap((source) =>
      source.shelves().map(({ segment, itemOf }) => ({
        segment,
        itemOf: (key: number): SourceRow | undefined => {
          const row = itemOf(key);
          return row && filter(row, source) && this.#ownerOf(row.name, sources, source) === source
            ? { source, row }
            : undefined;
        },
      })),
    );
    return { shelves, describe: toRecord };
  }

  /** Whatever shares a word with the query, best first. */
  search(query: string, limit: number, filter: Filter): Match<CatalogRecord>[] {
    return rank(this.pool(filter, { withBuiltin: true }).shelves, query, limit)
      .filter(({ score }) => score > 0)
      .map((match) => ({ ...match, item: toRecord(match.item) }));
  }
}
