// Adds to each record the shared files that it uses, and a layout that names its siblings.
import { readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { Finding } from "../../../shared/api/checks.ts";
import { messageOf } from "../../../shared/errors.ts";
import { nameOf, parseEntry } from "../../../shared/records/entry.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { isWithin, layoutFile, route, SHARED_FOLDER } from "../../../shared/records/layout.ts";
import { assertSafePaths, type SnapshotFile } from "../../../shared/records/snapshot.ts";
import { compareText } from "../../../shared/text.ts";
import type { Item, Screen } from "../../catalog/local/walk.ts";
import { isInside, tryOr } from "../../lib/files.ts";
import { repositoriesOver } from "../../lib/git.ts";
import { namesIn } from "../../lib/leftovers.ts";
import type { Ignored } from "./ignored.ts";
import { type Reach, reachOf } from "./reach.ts";
import { withFiles } from "./rename.ts";
import { withIgnored } from "./screen.ts";
import { type Candidate, examine, type Survey, type Warning, warningOf } from "./survey.ts";
import { TreeReader, treePathOf } from "./tree-reader.ts";

const keyOf = ({ path, line, message }: Warning) => `${path}:${line} ${message}`;

/** The name under which each folder is published. A copy stands for its record, and a skill outside `trees` has its own. */
function namer(candidates: Candidate[], trees: Item[]): (real: string) => string | undefined {
  const names = new Map<string | undefined, string | undefined>(candidates.map(({ folder, name }) => [folder, name]));
  const byFolderName = Map.groupBy(candidates, ({ folderName }) => folderName);
  const entryAt = (folder: string) =>
    tryOr(() => readFileSync(join(folder, findEntryFile(namesIn(folder))!.file), "latin1"), undefined);
  return (real) => {
    if (!names.has(real)) {
      const twins = byFolderName.get(posix.basename(treePathOf(real)));
      const twin = twins?.find(({ folder }) => folder && entryAt(folder) === entryAt(real));
      const isOutside = !trees.some((tree) => isInside(tree.real, real));
      const own = () => nameOf(parseEntry(Buffer.from(entryAt(real)!, "latin1")), basename(real));
      names.set(real, twin?.name ?? (isOutside ? tryOr(own, undefined) : undefined));
    }
    return names.get(real);
  };
}

/** A layout starts at the repository's top, so it is the same whichever folder is published, and has room for any sibling's. */
function topFor(folder: string, tree: string, { passed }: Reach): string {
  const tops = [treePathOf(repositoriesOver(tree)[0] ?? tree), posix.dirname(folder), ...passed];
  return tops.reduce((top, one) => (isWithin(one, top) ? one : top));
}

function filesFor(folder: string, top: string, { siblings, shared, plugin }: Reach): () => SnapshotFile[] {
  const sorted = <T>(map: Map<string, T>) =>
    [...map].map(([path, value]) => [route(top, path), value] as const).sort(([a], [b]) => compareText(a, b));
  const files = sorted(shared);
  const layout = layoutFile({
    folder: route(top, folder),
    plugin: plugin && route(top, plugin),
    siblings: sorted(siblings).map(([at, name]) => ({ name, folder: at })),
    shared: files.map(([path]) => path),
  });
  return () => [
    layout,
    ...files.map(([path, { real, executable }]) => ({
      path: `${SHARED_FOLDER}/${path}`,
      executable,
      bytes: readFileSync(real),
    })),
  ];
}

/** The record with all that it reaches. Its findings name the author's files, and not the snapshot's. */
function extended(candidate: Candidate, own: SnapshotFile[], folder: string, top: string, reach: Reach) {
  const more = filesFor(folder, top, reach);
  const files = [...own, ...more()];
  assertSafePaths(files.map(({ path }) => path));
  const examined = examine(candidate, () => files);
  const places = [...reach.shared.keys()].map(
    (path) => [`${SHARED_FOLDER}/${route(top, path)}`, route(folder, path)] as const,
  );
  const pathOf = (file: string) => warningOf(candidate.path)({ file } as Finding).path;
  const [byFile, byPath] = [
    new Map<string, string>(places),
    new Map(places.map(([from, to]) => [pathOf(from), pathOf(to)])),
  ];
  const keys = examined.candidate.keys.map((key) => ({ ...key, file: byFile.get(key.file) ?? key.file }));
  const extend = (one: Candidate): Candidate => ({
    ...withFiles(one, () => [...one.files(), ...more()]),
    bytes: examined.candidate.bytes,
    keys,
    siblings: reach.uses,
  });
  // A second copy of the repository may have it under its author's name.
  const original = candidate.original && extend(candidate.original);
  const whole = extend(candidate);
  return {
    candidate: original ? { ...whole, original, equivalents: [...whole.equivalents!, original.digest] } : whole,
    warnings: examined.warnings.map((one) => ({ ...one, path: byPath.get(one.path) ?? one.path })),
    shared: [...byPath.values()],
  };
}

/** Comes last, since a layout has the siblings' final names. No file outside `trees` is taken. */
export async function bringAlong<S extends Survey>(
  survey: S,
  trees: Item[],
  links: Screen,
  ignored: Ignored,
): Promise<S> {
  const readers = trees.map((tree) => new TreeReader(tree, withIgnored(links, ignored)));
  const nameAt = namer(survey.candidates, trees);
  const outdated = new Set<string>();
  const added = new Map<string, Warning>();
  const shared = new Set<string>();

  async function complete(candidate: Candidate): Promise<Candidate> {
    const { name, entryFile, folder: real } = candidate;
    const at = real && candidate.mayReachOut ? trees.findIndex((tree) => isInside(tree.real, real)) : -1;
    if (!real || at < 0) return candidate;
    const [folder, files] = [treePathOf(real), candidate.files()];
    const reach = await ignored.withAnswers(() => reachOf({ name, folder, entryFile, files }, readers[at]!, nameAt));
    const isAlone = reach.siblings.size + reach.shared.size + reach.passed.size === 0;
    if (isAlone && reach.findings.length === 0) return candidate;

    const before = examine(candidate, candidate.files, files).warnings;
    const after = isAlone
      ? { candidate, warnings: before, shared: [] }
      : extended(candidate, files, folder, topFor(folder, trees[at]!.real, reach), reach);
    // These know the cause, where the snapshot's own checks can only say that something is missing.
    const causes = reach.findings.map(warningOf(candidate.path));
    const isExplained = ({ check, path, line }: Warning) =>
      (check === "link" || check === "placeholder") && causes.some((one) => one.path === path && one.line === line);
    for (const one of before) outdated.add(keyOf(one));
    for (const one of [...after.warnings.filter((one) => !isExplained(one)), ...causes]) added.set(keyOf(one), one);
    for (const path of after.shared) shared.add(path);
    return after.candidate;
  }

  const [candidates, refused] = [[] as Candidate[], [...survey.refused]];
  for (const candidate of survey.candidates) {
    const { name, path } = candidate;
    await complete(candidate).then(
      (whole) => candidates.push(whole),
      (error) =>
        refused.push({ name, path, message: `What it uses outside its folder cannot be taken. ${messageOf(error)}` }),
    );
  }
  const warnings = [...survey.warnings.filter((one) => !outdated.has(keyOf(one))), ...added.values()];
  return {
    ...survey,
    candidates,
    refused,
    warnings,
    ...(shared.size > 0 && { shared: [...shared].sort(compareText) }),
  };
}
