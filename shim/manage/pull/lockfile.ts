// What a skills folder should hold. The file is committed, so it has nothing of one machine, and is not trusted.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { SnapshotId } from "../../../shared/api/records.ts";
import { describeIssue, messageOf, newerFormat, SluiceError } from "../../../shared/errors.ts";
import { RecordName } from "../../../shared/records/names.ts";
import { assertSafePaths, type ManifestItem, snapshotId } from "../../../shared/records/snapshot.ts";
import { compareText } from "../../../shared/text.ts";
import { formatOf, parseJson, readText, writeUserFile } from "../../lib/files.ts";

export const lockPathOf = (folder: string): string => join(folder, "sluice-lock.json");

/** 2 adds siblings and adapted files. A lockfile with neither is still written as 1, which every release reads. */
const FORMAT = 2;
const FILE_LINE = /^([0-9a-f]{64}) (644|755) (.+)$/s;

/** One line a file, so that a diff shows which files an update changed. */
const FileLine = z
  .string()
  .regex(FILE_LINE, "Must be a digest, a mode and a path")
  .transform((line): ManifestItem => {
    const [, digest = "", mode, path = ""] = FILE_LINE.exec(line) ?? [];
    return { path, executable: mode === "755", digest };
  });

const LockedSkill = z.object({
  name: RecordName,
  /** Why it is here: it was named, named with a version, or came with a View or with another skill. */
  follows: z.enum(["latest", "pin", "view", "sibling"]),
  version: z.int().positive(),
  snapshot: SnapshotId,
  /** Only its team has it, so a login that lacks it loses its copy, and leaves it listed for the others. */
  private: z.boolean().optional(),
  files: z.array(FileLine).min(1),
  /** The files in its folder, where they differ from the snapshot's. */
  written: z.array(FileLine).min(1).optional(),
  /** The skills that it uses. */
  siblings: z.array(RecordName).optional(),
});
export type LockedSkill = z.infer<typeof LockedSkill>;

export const writtenOf = ({ files, written }: LockedSkill): ManifestItem[] => written ?? files;

const Lockfile = z.object({ format: z.literal([1, FORMAT]), views: z.array(RecordName), skills: z.array(LockedSkill) });

export interface Lock {
  views: string[];
  skills: Map<string, LockedSkill>;
}

export const emptyLock = (): Lock => ({ views: [], skills: new Map() });

export const byName = (skills: (LockedSkill | undefined)[]): Lock["skills"] =>
  new Map(skills.filter((skill) => skill !== undefined).map((skill) => [skill.name, skill]));

function parseLock(json: unknown): Lock {
  const { data, error } = Lockfile.safeParse(json);
  if (error) throw new Error(`${describeIssue(error.issues[0]!)}.`);
  const skills = new Map<string, LockedSkill>();
  for (const skill of data.skills) {
    if (skills.has(skill.name)) throw new Error(`It lists ${skill.name} twice.`);
    for (const files of [skill.files, skill.written ?? []]) assertSafePaths(files.map(({ path }) => path));
    if (snapshotId(skill.files) !== skill.snapshot)
      throw new Error(`The files of ${skill.name} do not add up to its snapshot.`);
    skills.set(skill.name, skill);
  }
  return { views: data.views, skills };
}

/** Nothing if there is no file. One that is damaged is an error, since starting afresh would lose its pins. */
export function readLock(path: string): Lock | undefined {
  if (!existsSync(path)) return undefined;
  const text = readText(path);
  const json = parseJson(text);
  const found = formatOf(json);
  if (found !== undefined && found > FORMAT) throw newerFormat(path, found, FORMAT);
  try {
    if (json === undefined) throw new Error(/^<{7}/m.test(text) ? "It has a merge conflict." : "It is not JSON.");
    return parseLock(json);
  } catch (error) {
    const fix = "Restore it from version control, or delete it and name the skills again.";
    throw new SluiceError("conflict", `${path} is damaged. ${messageOf(error)} ${fix}`);
  }
}

export function printLock({ views, skills }: Lock): string {
  const printFiles = (files: ManifestItem[]) =>
    files
      .toSorted((a, b) => compareText(a.path, b.path))
      .map(({ digest, executable, path }) => `${digest} ${executable ? 755 : 644} ${path}`);
  const printSkill = ({ name, follows, version, snapshot, siblings, files, written, ...rest }: LockedSkill) => ({
    name,
    follows,
    version,
    snapshot,
    private: rest.private,
    siblings,
    files: printFiles(files),
    written: written && printFiles(written),
  });
  const sorted = [...skills.values()].sort((a, b) => compareText(a.name, b.name));
  const format = sorted.some(({ written, follows }) => written || follows === "sibling") ? FORMAT : 1;
  const json = { format, views: [...new Set(views)].sort(compareText), skills: sorted.map(printSkill) };
  return `${JSON.stringify(json, null, 2)}\n`;
}

export const writeLock = (path: string, lock: Lock): void => writeUserFile(path, printLock(lock), 0o666);
