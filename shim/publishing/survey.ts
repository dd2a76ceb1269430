import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Finding as Checked, Contender } from "../../shared/api/checks.ts";
import type { Origin } from "../../shared/api/subscriptions.ts";
import { findKeys } from "../../shared/checks/keys.ts";
import { contenderOf, findWarnings } from "../../shared/checks/warnings.ts";
import { messageOf, SluiceError } from "../../shared/errors.ts";
import { entryIn, nameOf } from "../../shared/records/entry.ts";
import { findEntryFile, isAdvertisable } from "../../shared/records/kinds.ts";
import { manifestOf, type SnapshotFile, snapshotId } from "../../shared/records/snapshot.ts";
import { type Claim, settleClaims } from "../catalog/local/claims.ts";
import { type Discovery, discover, type Finding } from "../catalog/local/discover.ts";
import { readFolder } from "../catalog/local/read-folder.ts";
import { folderAt } from "../catalog/local/walk.ts";

/** A record that is fit to publish. `digest` is its snapshot's id, and `path` its entry file's. */
export interface Candidate extends Claim {
  bytes: number;
  origin?: Origin;
  entryFile: string;
  descriptionLine?: number;
  keys: Checked[];
  /** Absent if it is never advertised, and so takes no prompt from another. */
  contender?: Contender;
  /** Reads the folder again, since a whole tree may not fit in memory. */
  files(): SnapshotFile[];
}

export interface Survey {
  candidates: Candidate[];
  refused: (Finding & { name?: string })[];
  warnings: Warning[];
}

export type Warning = Finding & Partial<Pick<Checked, "line" | "check">>;

function treeAt(path: string): string {
  if (!existsSync(path)) throw new SluiceError("not_found", `${path} does not exist. Give a folder of skills.`);
  if (statSync(path).isDirectory()) return path;
  if (findEntryFile([basename(path)])) return dirname(path);
  throw new SluiceError("invalid_request", `${path} is a file. Give a skill's folder, or a folder of skills.`);
}

/** `path` is the record's entry file, or where it has none on disk, what stands for its folder. */
export const warningOf =
  (path: string) =>
  ({ file, ...finding }: Checked): Warning => ({
    path: join(findEntryFile([basename(path)]) ? dirname(path) : path, file),
    ...finding,
  });

/** Runs every check that needs only the record's own files. Without `name`, it takes the one that those give. */
export function examine(
  { path, folderName, name: given }: { path: string; folderName: string; name?: string },
  files: Candidate["files"],
  read = files(),
): { candidate: Candidate; warnings: Warning[] } {
  const { kind, file, entry } = entryIn(read);
  const name = given ?? nameOf(entry, folderName);
  const candidate = {
    name,
    folderName,
    path,
    digest: snapshotId(manifestOf(read)),
    bytes: read.reduce((total, { bytes }) => total + bytes.length, 0),
    files,
    entryFile: file,
    descriptionLine: entry.lines.description,
    keys: findKeys(read),
    // A copy, since a slice of the file's text would keep all of it in memory.
    contender: isAdvertisable({ kind, ...entry }) ? structuredClone(contenderOf(name, entry)) : undefined,
  };
  return { candidate, warnings: findWarnings(read, file, entry, folderName).map(warningOf(path)) };
}

function examineFolder({ folder, entryPath: path }: Discovery["found"][number], boundary: string) {
  const { files, skipped } = readFolder(folder, boundary);
  const { candidate, warnings } = examine(
    { path, folderName: folder.name },
    () => readFolder(folder, boundary).files,
    files,
  );
  return { candidate, warnings: [...warnings, ...skipped.map((message) => ({ path, message }))] };
}

/** Reads a record folder, or a tree of them, without the network. What cannot be read is set aside with its path. */
export async function surveyTree(
  path: string,
  { onProgress }: { includeIgnored?: boolean; onProgress?(done: number, total: number): void } = {},
): Promise<Survey> {
  const tree = treeAt(path);
  const boundary = folderAt(tree).real;
  const { found, unreadable, doubts } = discover(tree, { confined: true });
  if (found.length + unreadable.length === 0) {
    const hints = doubts.map((doubt) => ` ${doubt.path}: ${doubt.message}`).join("");
    throw new SluiceError("not_found", `${tree} has no SKILL.md, ROUTER.md or PROMPT.md in any folder.${hints}`);
  }

  const survey: Survey = { candidates: [], refused: unreadable, warnings: doubts };
  for (const [done, record] of found.entries()) {
    try {
      const { candidate, warnings } = examineFolder(record, boundary);
      survey.candidates.push(candidate);
      survey.warnings.push(...warnings);
    } catch (error) {
      survey.refused.push({ path: record.entryPath, message: messageOf(error) });
    }
    onProgress?.(done + 1, found.length);
    await breathe();
  }
  const { winners, losers } = settleClaims(survey.candidates, survey.refused);
  return { ...survey, candidates: winners, refused: survey.refused.concat(losers) };
}
