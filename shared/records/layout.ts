// Where a skill stood in its repository, and what it uses around it. Most skills use nothing, and have no layout.
// Siblings are named and not copied into the snapshot, so that one review or revocation covers every use.
import { posix } from "node:path";
import * as z from "zod";
import { decode } from "../decode.ts";
import { describeIssue, messageOf, SluiceError } from "../errors.ts";
import { RecordName } from "./names.ts";
import { assertSafePaths, pathFault, type SnapshotFile } from "./snapshot.ts";

export const LAYOUT_FILE = "sluice-layout.json";
/** The folder of a snapshot that holds the files from outside any skill, under their paths in the repository. */
export const SHARED_FOLDER = "sluice-shared";
/** Of one skill, with those that they use in turn. */
export const MAX_SIBLINGS = 200;

const Path = z.string().refine((path) => !pathFault(path), "Must be a plain path");
const Folder = z.union([z.literal("."), Path]);

export const Layout = z
  .object({
    folder: Path.describe("The skill's folder, from the top of its repository."),
    plugin: Folder.optional().describe("The root of its plugin, if it refers to that."),
    siblings: z
      .array(z.object({ name: RecordName, folder: Folder }))
      .max(MAX_SIBLINGS)
      .describe("The records whose files it uses. Each comes along at its live version."),
  })
  .meta({ id: "Layout" });
export type Layout = z.infer<typeof Layout>;

const StoredLayout = Layout.extend({ format: z.literal(1), shared: z.array(Path) });
export type StoredLayout = z.infer<typeof StoredLayout>;

interface Kin {
  upstream?: string;
  owner?: string;
  private?: boolean;
}

/** A mirror's skill never gets a namesake from elsewhere, and a private skill must not lie in a folder that outsiders get. */
export const maySibling = (user: Kin | undefined, sibling: Kin): boolean =>
  (!user?.upstream || user.upstream === sibling.upstream) &&
  (!sibling.private || (user?.private === true && user.owner === sibling.owner));

/** Whether a path is a folder, or lies in it. Both have `/` between their parts, and start at the same place. */
export const isWithin = (folder: string, path: string): boolean =>
  folder === "." ? !/^\.\.(?:\/|$)/.test(path) : `${path}/`.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** Unlike `posix.relative`, it does not ask for the working directory. */
export function route(from: string, to: string): string {
  const [up, down] = [from, to].map((path) => path.split("/").filter((part) => part && part !== "."));
  let same = 0;
  while (same < up!.length && up![same] === down![same]) same++;
  return [...up!.slice(same).map(() => ".."), ...down!.slice(same)].join("/") || ".";
}

/** Every file, and every folder above one. */
export function placesOf(paths: readonly string[]): Set<string> {
  const places = new Set(["."]);
  for (const path of paths) for (let place = path; !places.has(place); place = posix.dirname(place)) places.add(place);
  return places;
}

export const layoutFile = ({ folder, plugin, siblings, shared }: Omit<StoredLayout, "format">): SnapshotFile => ({
  path: LAYOUT_FILE,
  executable: false,
  bytes: Buffer.from(`${JSON.stringify({ format: 1, folder, plugin, siblings, shared }, null, 2)}\n`),
});

/** Says where each of a snapshot's files stood, and nothing for the layout's own file. */
export function placer(layout: StoredLayout | undefined): (path: string) => string | undefined {
  const shared = new Map(layout?.shared.map((path) => [`${SHARED_FOLDER}/${path}`, path]));
  return (path) =>
    !layout ? path : path === LAYOUT_FILE ? undefined : (shared.get(path) ?? `${layout.folder}/${path}`);
}

export function layoutIn(files: readonly SnapshotFile[]): StoredLayout | undefined {
  const file = files.find(({ path }) => path === LAYOUT_FILE);
  if (!file) return undefined;
  try {
    const { data, error } = StoredLayout.safeParse(JSON.parse(decode(file.bytes)));
    if (error) throw new Error(describeIssue(error.issues[0]!));
    const placeOf = placer(data);
    assertSafePaths(files.flatMap(({ path }) => placeOf(path) ?? []));
    return data;
  } catch (error) {
    throw new SluiceError(
      "invalid_record",
      `${LAYOUT_FILE} is not as Sluice writes it (${messageOf(error)}). Delete it.`,
    );
  }
}

/** A snapshot as it stood in its repository. With no layout, the skill's folder is the top. */
export class Tree {
  readonly layout?: StoredLayout;
  readonly folder: string;
  /** Each of the snapshot's files, and its place. */
  readonly files: { file: SnapshotFile; place: string }[];
  readonly #places: Set<string>;

  constructor(files: readonly SnapshotFile[]) {
    this.layout = layoutIn(files);
    this.folder = this.layout?.folder ?? ".";
    const placeOf = placer(this.layout);
    this.files = files.flatMap((file) => {
      const place = placeOf(file.path);
      return place ? { file, place } : [];
    });
    this.#places = placesOf(this.files.map(({ place }) => place));
  }

  /** Such a folder is there, but with little of what it held. */
  isAbove(path: string): boolean {
    return path !== this.folder && isWithin(path, this.folder);
  }

  /** The sibling that holds a path. One skill's folder may hold another's. */
  siblingAt(path: string): Layout["siblings"][number] | undefined {
    if (this.#places.has(path) && !this.isAbove(path)) return undefined;
    const holders = this.layout?.siblings.filter(({ folder }) => isWithin(folder, path)) ?? [];
    return isWithin(this.folder, path) ? undefined : holders.sort((a, b) => b.folder.length - a.folder.length)[0];
  }

  /** A sibling is taken to have whatever is asked of it, since it may change. */
  readonly has = (path: string): boolean =>
    !this.isAbove(path) && (this.#places.has(path) || this.siblingAt(path) !== undefined);
}
