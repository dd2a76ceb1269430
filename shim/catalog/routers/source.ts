import { wordsOf } from "../../../shared/activation/lookup.ts";
import { messageOf } from "../../../shared/errors.ts";
import { shelfOf } from "../../../shared/ranking/rank.ts";
import { shared } from "../../../shared/shared-run.ts";
import { stampAt } from "../../lib/files.ts";
import { lazily } from "../../lib/lazily.ts";
import type { Ask } from "../../settings/consent.ts";
import { readLayer, withinFormat } from "../../settings/layer.ts";
import type { Guard, Project } from "../../settings/project.ts";
import { groupByWord } from "../listing-words.ts";
import type { Source, SourceStatus } from "../source.ts";
import type { RouterRow } from "./format.ts";

const loadFormat = lazily(() => import("./format.ts"));
const loadConversion = lazily(() => import("./bundles.ts"));

/** The Routers of the local catalog files. The first file to define a name keeps it, and a missing file is empty. */
export class RouterCatalogs implements Source<RouterRow> {
  readonly id = "catalogs";
  readonly namespace = "local";
  readonly isLocal = true;
  readonly #paths: string[];
  readonly #project: Project;
  readonly #guard: Guard;
  readonly #projectsOwn: string[];
  #stamp?: string;
  #rows = new Map<string, RouterRow>();
  #byWord = new Map<string, RouterRow[]>();
  #shelf = shelfOf<RouterRow>([]);
  #lastRead: Pick<SourceStatus, "checkedAt" | "problems"> = { problems: [] };

  /** `brought` are the paths that the project's own settings name. */
  constructor(paths: string[], project: Project, brought: string[]) {
    this.#paths = paths;
    this.#project = project;
    this.#guard = project.guardOver(brought);
    this.#projectsOwn = brought.filter((path) => project.has(path));
  }

  /** Why a Router of the catalog `file` must not have this member read, if it must not. */
  refusal(file: string, member: string): string | undefined {
    return this.#projectsOwn.includes(file) ? this.#project.refusal(member, true) : undefined;
  }

  #projectMembers(): string[] {
    return [...this.#rows.values()]
      .flatMap(({ path, members = [] }) => (this.#projectsOwn.includes(path) ? members : []))
      .flatMap((member) => (typeof member === "object" && "path" in member ? member.path : []));
  }

  /** The members that wait for consent. */
  asks(): Ask[] {
    return this.#projectMembers().flatMap((member) => this.#project.askFor(member, true) ?? []);
  }

  readonly refresh = shared(async () => {
    const stamp = this.#paths.map((path) => this.#guard(path) ?? stampAt(path)).join();
    this.#lastRead.checkedAt = Date.now();
    if (stamp === this.#stamp) return;
    const [{ routersIn }, { convertCatalog }] = await Promise.all([loadFormat(), loadConversion()]);
    const rows = new Map<string, RouterRow>();
    const problems: string[] = [];
    for (const path of this.#paths) {
      const file = withinFormat(await readLayer(path, path, this.#guard), "version", 1);
      problems.push(...file.problems);
      try {
        for (const row of routersIn(path, convertCatalog(file.values, { checksMembers: false }), problems)) {
          const owner = rows.get(row.name);
          if (owner) problems.push(`${path}: ${owner.path} already defines the Router ${row.name}. Rename one.`);
          else rows.set(row.name, row);
        }
      } catch (error) {
        problems.push(`${path}: ${messageOf(error)}`);
      }
    }
    this.#stamp = stamp;
    this.#rows = rows;
    this.#byWord = groupByWord(rows.values(), wordsOf);
    this.#shelf = shelfOf([...rows.values()]);
    for (const member of new Set(this.#projectMembers())) {
      const refusal = this.#project.refusal(member, true);
      if (refusal) problems.push(`${member}, a Router's member: ${refusal}`);
    }
    this.#lastRead.problems = problems;
  });

  prepare = this.refresh;
  revalidate = this.refresh;
  get = (name: string) => this.#rows.get(name);
  rows = () => this.#rows.values();
  rowsCalled = (word: string) => this.#byWord.get(word) ?? [];
  duplicates = () => [];
  shelves = () => [this.#shelf];
  status = (): SourceStatus => ({ origin: this.#paths.join(", "), records: this.#rows.size, ...this.#lastRead });
  locate = ({ path }: RouterRow) => path;
  // The empty front matter keeps a description that starts with `---` from being taken for one.
  open = async (row: RouterRow) => ({ row, bytes: Buffer.from(`---\n---\n${row.body}`) });
  snapshotOf = () => undefined;
}
