import { messageOf } from "../../../shared/errors.ts";
import { shelfOf } from "../../../shared/ranking/decide.ts";
import { shared } from "../../../shared/shared-run.ts";
import { stampAt } from "../../files.ts";
import { lazily } from "../../lazily.ts";
import { readLayer, withinFormat } from "../../settings/layer.ts";
import type { Source, SourceStatus } from "../source.ts";
import type { RouterRow } from "./format.ts";

const loadFormat = lazily(() => import("./format.ts"));
const loadConversion = lazily(() => import("../../migration/catalogs.ts"));

/** The Routers of the local catalog files. The first file to define a name keeps it, and a missing file is empty. */
export class RouterCatalogs implements Source<RouterRow> {
  readonly id = "catalogs";
  readonly namespace = "local";
  readonly isLocal = true;
  readonly #paths: string[];
  #stamp?: string;
  #rows = new Map<string, RouterRow>();
  #shelf = shelfOf<RouterRow>([]);
  #lastRead: Pick<SourceStatus, "checkedAt" | "problems"> = { problems: [] };

  constructor(paths: string[]) {
    this.#paths = paths;
  }

  readonly refresh = shared(async () => {
    const stamp = this.#paths.map(stampAt).join();
    this.#lastRead.checkedAt = Date.now();
    if (stamp === this.#stamp) return;
    const [{ routersIn }, { convertCatalog }] = await Promise.all([loadFormat(), loadConversion()]);
    const rows = new Map<string, RouterRow>();
    const problems: string[] = [];
    for (const path of this.#paths) {
      const file = withinFormat(await readLayer(path, path), "version", 1);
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
    this.#shelf = shelfOf([...rows.values()]);
    this.#lastRead.problems = problems;
  });

  prepare = this.refresh;
  revalidate = this.refresh;
  get = (name: string) => this.#rows.get(name);
  rows = () => this.#rows.values();
  shelves = () => [this.#shelf];
  status = (): SourceStatus => ({ origin: this.#paths.join(", "), records: this.#rows.size, ...this.#lastRead });
  idOf = ({ path }: RouterRow) => `local:${path}`;
  locate = ({ path }: RouterRow) => path;
  // The empty front matter keeps a description that starts with `---` from being taken for one.
  open = async ({ body }: RouterRow) => Buffer.from(`---\n---\n${body}`);
  snapshotOf = () => undefined;
}
