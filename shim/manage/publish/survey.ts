import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Contender, Finding } from "../../../shared/api/checks.ts";
import type { Origin } from "../../../shared/api/subscriptions.ts";
import { findKeys } from "../../../shared/checks/keys.ts";
import { contenderOf, findWarnings } from "../../../shared/checks/warnings.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { entryIn, nameOf } from "../../../shared/records/entry.ts";
import { findEntryFile, isAdvertisable } from "../../../shared/records/kinds.ts";
import { manifestOf, type SnapshotFile, snapshotId } from "../../../shared/records/snapshot.ts";
import { assignNames, type Claim } from "../../catalog/local/claims.ts";
import { discover, type PathProblem } from "../../catalog/local/discover.ts";
import { folderAt } from "../../catalog/local/walk.ts";
import type { Progress } from "../batches.ts";
import { Ignored } from "./ignored.ts";
import { confinedTo, RECORD_IGNORED, readToSend, type Sendable } from "./screen.ts";

/** A record that is fit to publish. `digest` is its snapshot's id, and `path` its entry file's. */
export interface Candidate extends Claim {
  bytes: number;
  origin?: Origin;
  entryFile: string;
  descriptionLine?: number;
  keys: Finding[];
  /** Absent if it is never advertised, and so takes no prompt from another. */
  contender?: Contender;
  /** Reads the folder again, since a whole tree may not fit in memory. */
  files(): SnapshotFile[];
}

export interface Survey {
  candidates: Candidate[];
  refused: (PathProblem & { name?: string })[];
  warnings: Warning[];
}

export type Warning = PathProblem & Partial<Pick<Finding, "line" | "check">>;

function treeAt(path: string): string {
  if (!existsSync(path)) throw new SluiceError("not_found", `${path} does not exist. Give a folder of skills.`);
  if (statSync(path).isDirectory()) return path;
  if (findEntryFile([basename(path)])) return dirname(path);
  throw new SluiceError("invalid_request", `${path} is a file. Give a skill's folder, or a folder of skills.`);
}

/** `path` is the record's entry file, or where it has none on disk, what stands for its folder. */
export const warningOf =
  (path: string) =>
  ({ file, ...finding }: Finding): Warning => ({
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

/** Examines a folder as `readToSend` gave it. What was left out of it joins the warnings. */
export function examineFolder(record: Parameters<typeof examine>[0], { files, skipped, reread }: Sendable) {
  const { candidate, warnings } = examine(record, reread, files);
  return { candidate, warnings: [...warnings, ...skipped.map((message) => ({ path: record.path, message }))] };
}

/** Reads a record folder, or a tree of them, without the network. What cannot be read is set aside with its path. */
export async function surveyTree(
  path: string,
  { includeIgnored, onProgress }: { includeIgnored?: boolean; onProgress?: Progress } = {},
): Promise<Survey> {
  const tree = treeAt(path);
  const { real } = folderAt(tree);
  const links = confinedTo(real);
  const ignored = new Ignored([real], { includeIgnored });
  const { found, unreadable, warnings } = discover(tree, { screen: links });
  if (found.length + unreadable.length === 0) {
    const hints = warnings.map(({ path, message }) => ` ${path}: ${message}`).join("");
    throw new SluiceError("not_found", `${tree} has no SKILL.md, ROUTER.md or PROMPT.md in any folder.${hints}`);
  }

  // Asked outside the loop, so that a git which cannot answer stops the publish, and not each record in turn.
  const placeOf = (finding: PathProblem) => join(real, relative(tree, finding.path));
  const entries = found.map(({ folder, entryPath }) => join(folder.real, basename(entryPath)));
  await ignored.withAnswers(() => entries.map((entry) => ignored.has(entry)));
  const wanted = (findings: PathProblem[]) =>
    ignored.withAnswers(() => findings.filter((one) => !ignored.has(placeOf(one))));

  const survey: Survey = { candidates: [], refused: await wanted(unreadable), warnings: await wanted(warnings) };
  for (const [done, { folder, entryPath }] of found.entries()) {
    try {
      const content = await readToSend(folder, basename(entryPath), links, ignored);
      const examined = content && examineFolder({ path: entryPath, folderName: folder.name }, content);
      if (examined) survey.candidates.push(examined.candidate);
      survey.warnings.push(...(examined?.warnings ?? [{ path: entryPath, message: RECORD_IGNORED }]));
    } catch (error) {
      survey.refused.push({ path: entryPath, message: messageOf(error) });
    }
    onProgress?.("Reading", done + 1, found.length);
    await setImmediate();
  }
  const { winners, losers } = assignNames(survey.candidates, survey.refused);
  return { ...survey, candidates: winners, refused: survey.refused.concat(losers) };
}
