import { existsSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Origin } from "../../shared/api/subscriptions.ts";
import { messageOf, SluiceError } from "../../shared/errors.ts";
import { nameOf, parseEntry } from "../../shared/records/entry.ts";
import { findEntryFile } from "../../shared/records/kinds.ts";
import { manifestOf, type SnapshotFile, snapshotId } from "../../shared/records/snapshot.ts";
import { specWarnings } from "../../shared/records/spec-warnings.ts";
import { type Claim, settleClaims } from "../catalog/local/claims.ts";
import { type Discovery, discover, type Finding } from "../catalog/local/discover.ts";
import { readFolder } from "../catalog/local/read-folder.ts";
import { folderAt } from "../catalog/local/walk.ts";

/** A record that is fit to publish. `digest` is its snapshot's id, and `path` its entry file's. */
export interface Candidate extends Claim {
  bytes: number;
  origin?: Origin;
  /** Reads the folder again, since a whole tree may not fit in memory. */
  files(): SnapshotFile[];
}

export interface Survey {
  candidates: Candidate[];
  refused: (Finding & { name?: string })[];
  warnings: Finding[];
}

function treeAt(path: string): string {
  if (!existsSync(path)) throw new SluiceError("not_found", `${path} does not exist. Give a folder of skills.`);
  if (statSync(path).isDirectory()) return path;
  if (findEntryFile([basename(path)])) return dirname(path);
  throw new SluiceError("invalid_request", `${path} is a file. Give a skill's folder, or a folder of skills.`);
}

export const candidateOf = (name: string, path: string, files: Candidate["files"], read = files()): Candidate => ({
  name,
  folderName: name,
  path,
  digest: snapshotId(manifestOf(read)),
  bytes: read.reduce((total, { bytes }) => total + bytes.length, 0),
  files,
});

function examine({ folder, entryPath }: Discovery["found"][number], boundary: string) {
  const { files, skipped } = readFolder(folder, boundary);
  const entry = parseEntry(files.find(({ path }) => path === basename(entryPath))?.bytes ?? new Uint8Array());
  const reread = () => readFolder(folder, boundary).files;
  const candidate = { ...candidateOf(nameOf(entry, folder.name), entryPath, reread, files), folderName: folder.name };
  return { candidate, warnings: [...specWarnings(entry, folder.name), ...skipped] };
}

/** Reads a record folder, or a tree of them, without the network. What cannot be read is set aside with its path. */
export async function surveyTree(path: string, onProgress?: (done: number, total: number) => void): Promise<Survey> {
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
      const { candidate, warnings } = examine(record, boundary);
      survey.candidates.push(candidate);
      survey.warnings.push(...warnings.map((message) => ({ path: record.entryPath, message })));
    } catch (error) {
      survey.refused.push({ path: record.entryPath, message: messageOf(error) });
    }
    onProgress?.(done + 1, found.length);
    await breathe();
  }
  const { winners, losers } = settleClaims(survey.candidates, survey.refused);
  return { ...survey, candidates: winners, refused: survey.refused.concat(losers) };
}
