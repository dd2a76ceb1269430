import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Finding } from "../../../shared/api/checks.ts";
import type { Origin } from "../../../shared/api/subscriptions.ts";
import { findKeys } from "../../../shared/checks/keys.ts";
import { findWarnings } from "../../../shared/checks/warnings.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { entryIn, nameOf } from "../../../shared/records/entry.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { isInternal } from "../../../shared/records/manual-only.ts";
import { mayReachOut } from "../../../shared/records/mentions.ts";
import { manifestOf, type SnapshotFile, snapshotId } from "../../../shared/records/snapshot.ts";
import type { Claim } from "../../catalog/local/claims.ts";
import { discover, type PathProblem } from "../../catalog/local/discover.ts";
import { folderAt, type Screen } from "../../catalog/local/walk.ts";
import { isInside } from "../../lib/files.ts";
import type { Progress } from "../batches.ts";
import { belongingIn } from "./belonging.ts";
import { bringAlong } from "./bring-along.ts";
import { Filter, leftOut } from "./filter.ts";
import { Ignored } from "./ignored.ts";
import { resolveNames } from "./rivals.ts";
import { confinedTo, IGNORED, readToSend, type Sendable } from "./screen.ts";

/** A record that is fit to publish. `digest` is its snapshot's id, and `path` its entry file's. */
export interface Candidate extends Claim {
  bytes: number;
  origin?: Origin & { location?: string; home?: string };
  /** Its author keeps it for the repository's own use. */
  isInternal?: boolean;
  /** It gives way to another record of its name. */
  isSecondary?: boolean;
  /** The record as its author has it, if it goes under another name. */
  original?: Candidate;
  /** The ids that it had before it was renamed or given a layout. */
  equivalents?: string[];
  /** By name, where it first uses each sibling. */
  siblings?: Map<string, Finding>;
  entryFile: string;
  descriptionLine?: number;
  keys: Finding[];
  /** The real path of its folder, if it has one. */
  folder?: string;
  mayReachOut?: boolean;
  /** Reads the folder again, since a whole tree may not fit in memory. */
  files(): SnapshotFile[];
}

export interface Survey {
  candidates: Candidate[];
  refused: (PathProblem & { name?: string; takenBy?: string })[];
  warnings: Warning[];
  /** The files from outside any skill that go with those that use them. */
  shared?: string[];
}

export type Warning = PathProblem & Partial<Pick<Finding, "line" | "check">> & { isLeftOut?: true };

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
  const { file, entry } = entryIn(read);
  const name = given ?? nameOf(entry, folderName);
  const candidate = {
    name,
    folderName,
    path,
    digest: snapshotId(manifestOf(read)),
    bytes: read.reduce((total, { bytes }) => total + bytes.length, 0),
    files,
    entryFile: file,
    isInternal: isInternal(entry.fields),
    descriptionLine: entry.lines.description,
    keys: findKeys(read),
  };
  return { candidate, warnings: findWarnings(read, file, entry, folderName).map(warningOf(path)) };
}

/** Examines a folder as `readToSend` gave it. What was left out of it joins the warnings. */
export function examineFolder(record: Parameters<typeof examine>[0], { folder, files, skipped, reread }: Sendable) {
  const { candidate, warnings } = examine(record, reread, files);
  return {
    candidate: { ...candidate, folder, mayReachOut: files.some(mayReachOut) },
    warnings: [...warnings, ...skipped.map((message) => ({ path: record.path, message }))],
  };
}

interface SurveyOptions {
  includeIgnored?: boolean;
  filter?: Filter;
  onProgress?: Progress;
}

/** Reads a record folder, or a tree of them, without the network. What cannot be read is set aside with its path. */
export async function surveyTree(
  path: string,
  { includeIgnored, filter = new Filter(), onProgress }: SurveyOptions = {},
): Promise<Survey> {
  const tree = treeAt(path);
  const top = folderAt(tree);
  const { real } = top;
  const start = folderAt(treeAt(join(tree, filter.path)));
  if (!isInside(real, start.real)) throw new SluiceError("invalid_request", `${filter.path} leads out of ${tree}.`);
  const links = confinedTo(real);
  const ignored = new Ignored([real, start.real], { includeIgnored });
  const { found, unreadable, warnings } = discover(start.path, { screen: links });
  if (found.length + unreadable.length === 0) {
    const hints = warnings.map(({ path, message }) => ` ${path}: ${message}`).join("");
    throw new SluiceError("not_found", `${start.path} has no SKILL.md, ROUTER.md or PROMPT.md in any folder.${hints}`);
  }

  // Asked outside the loop, so that a git which cannot answer stops the publish, and not each record in turn.
  const placeOf = (finding: { path: string }) => join(real, relative(tree, finding.path));
  const entries = found.map(({ folder, entryPath }) => join(folder.real, basename(entryPath)));
  await ignored.withAnswers(() => entries.map((entry) => ignored.has(entry)));
  const belonging = await belongingIn(top, start, found, filter, includeIgnored);
  const screen: Screen = (item) => belonging.screen(item) ?? links(item);
  const wanted = (findings: PathProblem[]) =>
    ignored.withAnswers(() => findings.filter((one) => belonging.concerns(one.path) && !ignored.has(placeOf(one))));

  const survey: Survey = { candidates: [], refused: await wanted(unreadable), warnings: await wanted(warnings) };
  async function take(one: (typeof found)[number]): Promise<unknown> {
    const { folder, entryPath } = one;
    if (await ignored.withAnswers(() => ignored.has(join(folder.real, basename(entryPath)))))
      return survey.warnings.push(leftOut(entryPath, IGNORED));
    const byPlace = belonging.omission(one);
    if (byPlace) return survey.warnings.push(byPlace);
    try {
      const content = await readToSend(folder, basename(entryPath), screen, ignored);
      if (!content) return survey.warnings.push(leftOut(entryPath, IGNORED));
      const examined = examineFolder({ path: entryPath, folderName: folder.name }, content);
      const byContent = belonging.omission(one, examined);
      if (byContent) return survey.warnings.push(byContent);
      survey.candidates.push({ ...examined.candidate, ...belonging.provenanceOf(one) });
      survey.warnings.push(...examined.warnings);
    } catch (error) {
      const blank = belonging.omission(one, {});
      if (blank) survey.warnings.push(blank);
      else survey.refused.push({ path: entryPath, message: messageOf(error) });
    }
  }
  for (const [done, one] of found.entries()) {
    await take(one);
    onProgress?.("Reading", done + 1, found.length);
    await setImmediate();
  }
  survey.warnings.push(...(await wanted(belonging.warnings())));
  const named = resolveNames(survey, filter, (path) => belonging.pluginAt(dirname(placeOf({ path }))));
  return bringAlong(named, [top], screen, ignored);
}
