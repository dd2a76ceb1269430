// What one skill uses outside its folder: sibling skills, and shared files with all that they use in turn.
import { readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { Finding } from "../../../shared/api/checks.ts";
import { type Fault, findingsAt, shownTextOf } from "../../../shared/checks/text-files.ts";
import { formatBytes, LIMITS } from "../../../shared/limits.ts";
import { isMarkdown } from "../../../shared/records/kinds.ts";
import { isWithin, MAX_SIBLINGS, placesOf, route } from "../../../shared/records/layout.ts";
import { follow, isScript, mentionsIn, type Reading, targetOf } from "../../../shared/records/mentions.ts";
import { meaningOf, placeholdersIn, type SkillPlace } from "../../../shared/records/placeholders.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { pluginRootsOf } from "../../catalog/local/plugin-root.ts";
import type { Item } from "../../catalog/local/walk.ts";
import { isExecutable } from "../../lib/executable.ts";
import { type TreeReader, treePathOf } from "./tree-reader.ts";

const TOO_MUCH = `With it the skill would pass ${LIMITS.snapshotFiles} files, ${formatBytes(LIMITS.snapshotBytes)} or ${MAX_SIBLINGS} siblings.`;
const NOT_PUBLISHED = "It belongs to a skill that this publish leaves out.";
/** Room for the layout's own file. */
const LAYOUT_BYTES = 1024 * 1024;

/** Paths are absolute, with `/` between their parts. */
export interface Reach {
  /** By their folders, the siblings' names. */
  siblings: Map<string, string>;
  /** By name, where each sibling is first used. */
  uses: Map<string, Finding>;
  /** By their paths, where the shared files really are. */
  shared: Map<string, { real: string; executable: boolean }>;
  plugin?: string;
  /** The folders above the skill that some path passes through. */
  passed: Set<string>;
  /** Each `file` starts at the skill's folder. */
  findings: Finding[];
}

export interface Reacher {
  name: string;
  folder: string;
  entryFile: string;
  files: SnapshotFile[];
}

const topOf = ({ base, path }: Reading): string => posix.join(base, /^(?:\.\.?(?:\/|$))*/.exec(path)![0], ".");

/** `nameAt` gives the name under which a real folder is published, if it is. */
export function reachOf(skill: Reacher, tree: TreeReader, nameAt: (real: string) => string | undefined): Reach {
  const { name, folder, entryFile, files } = skill;
  const reach: Reach = { siblings: new Map(), uses: new Map(), shared: new Map(), passed: new Set(), findings: [] };
  const own = placesOf(files.map(({ path }) => path));
  const queue = files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));
  const room = {
    files: LIMITS.snapshotFiles - files.length - 1,
    bytes: files.reduce((left, { bytes }) => left - bytes.length, LIMITS.snapshotBytes - LAYOUT_BYTES),
  };
  const isOwn = (path: string) => isWithin(folder, path);
  const isAbove = (path: string) => !isOwn(path) && isWithin(path, folder);
  const hasOwn = (path: string) => isOwn(path) && own.has(route(folder, path));
  const has = (path: string) => (isOwn(path) ? hasOwn(path) : !isAbove(path) && tree.find(path).item !== undefined);
  /** It is there and cannot be taken, or would be in a sibling. */
  function isRefused(path: string): boolean {
    const { fault, holder } = isOwn(path) || isAbove(path) ? ({} as never) : tree.find(path);
    return fault !== undefined || (holder !== undefined && !isAbove(holder.path));
  }

  /** Adds to `into` what a path brings. Gives why it cannot, if so. */
  function gather(path: string, into: Pick<Reach, "siblings"> & { items: Map<string, Item> }, reals: string[] = []) {
    const { item, holder, fault } = tree.find(path);
    if (fault) return fault;
    const sibling = holder && nameAt(holder.real);
    if (holder && sibling) {
      into.siblings.set(holder.path, sibling);
      return item ? undefined : `The skill ${sibling} has no such file.`;
    }
    if (holder && !isAbove(holder.path)) return NOT_PUBLISHED;
    if (!item || reals.includes(item.real)) return undefined;
    if (!item.isFolder) return void (reach.shared.has(path) || into.items.set(path, item));
    for (const inner of tree.itemsIn(item).keys())
      if (into.items.size <= room.files) gather(`${path}/${inner}`, into, [...reals, item.real]);
  }

  function take(path: string): string | undefined {
    if (isOwn(path)) return undefined;
    const found = { siblings: new Map(reach.siblings), items: new Map<string, Item>() };
    const fault = gather(path, found);
    const items = [...found.items].map(([path, { real }]) => ({ path, real, stats: statSync(real) }));
    const bytes = items.reduce((total, { stats }) => total + stats.size, 0);
    if (items.length > room.files || bytes > room.bytes || found.siblings.size > MAX_SIBLINGS) return TOO_MUCH;
    room.files -= items.length;
    room.bytes -= bytes;
    reach.siblings = found.siblings;
    for (const { path, real, stats } of items) {
      const executable = isExecutable(real, stats.mode);
      reach.shared.set(path, { real, executable });
      queue.push({ path, executable, bytes: readFileSync(real) });
    }
    return fault;
  }

  const roots = [...pluginRootsOf(folder).map(treePathOf), tree.top];
  // All that a snapshot knows if it has no layout.
  const alone: SkillPlace = { name, folder: ".", plugins: [], has: (path) => own.has(path) };
  function* placeholderTargets(text: string, isEntry: boolean) {
    for (const one of placeholdersIn(text)) {
      const plugins = reach.plugin ? [reach.plugin] : roots;
      const meaning = meaningOf(one, { name, folder, plugins, has }, isEntry);
      const refused = one.form === "plugin" && plugins.map((root) => posix.join(root, one.rest)).find(isRefused);
      const path = meaning ?? refused;
      if (!path) continue;
      const unaided = meaningOf(one, alone, isEntry);
      if (meaning && (!unaided || posix.join(folder, unaided) !== meaning)) {
        if (one.form === "plugin") reach.plugin ??= plugins.find((root) => posix.join(root, one.rest) === meaning);
        reach.passed.add(reach.plugin ?? posix.dirname(folder));
      }
      const top = one.form === "plugin" ? folder : topOf({ start: 0, end: 0, base: folder, path: one.rest });
      if (has(path) || isRefused(path)) yield { at: one.start, path, top };
    }
  }
  function* mentionTargets(file: string, text: string) {
    for (const mention of mentionsIn(file, text, folder)) {
      const isNamed = mention.kind !== "import";
      const followed = follow(mention, file, has) ?? (isNamed ? follow(mention, file, isRefused) : undefined);
      if (!followed?.reading.path) continue;
      const { reading, found } = followed;
      yield { at: reading.start, path: has(found) ? found : targetOf(reading), top: topOf(reading) };
    }
  }

  /** A link arrives as a copy, away from what its script finds beside its real place. */
  function strandedIn(file: string, text: string): Fault[] {
    const item = isScript(file, text) ? tree.find(file).item : undefined;
    const real = item && treePathOf(item.real);
    if (!real || real === file) return [];
    const fromCopy = mentionsIn(file, text, folder).filter((one) => follow(one, file, has));
    const working = new Set(fromCopy.map(({ readings }) => readings[0]!.start));
    return mentionsIn(real, text, folder).flatMap((mention) => {
      const { reading, found = "" } = follow(mention, real, has) ?? {};
      if (!reading?.path || working.has(reading.start)) return [];
      const message = `This file is a link, and its copy will not find ${route(folder, found)}. Run ${route(folder, real)} instead`;
      return { at: reading.start, message };
    });
  }

  for (const file of queue) {
    const text = (file.bytes.length <= LIMITS.entryBytes && shownTextOf(file)) || "";
    const isEntry = file.path === `${folder}/${entryFile}`;
    const targets = [
      ...mentionTargets(file.path, text),
      ...(isMarkdown(file.path) ? placeholderTargets(text, isEntry) : []),
    ];
    const findingsOf = (faults: Fault[]) => findingsAt("link", route(folder, file.path), text, faults);
    const faults = targets.flatMap(({ at, path, top }): Fault[] => {
      const [fault, message] = [take(path), `${route(folder, path)} does not come along.`];
      if (!fault && isAbove(top)) reach.passed.add(top);
      for (const sibling of reach.siblings.values())
        if (!reach.uses.has(sibling)) reach.uses.set(sibling, findingsOf([{ at, message }])[0]!);
      return fault ? [{ at, message: `${message} ${fault.replace(/\.$/, "")}` }] : [];
    });
    reach.findings.push(...findingsOf([...faults, ...strandedIn(file.path, text)]));
  }
  return reach;
}
