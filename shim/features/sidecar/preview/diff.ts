// A diff or a log of commits: its commits, and its files with the size of each change.
import { clip, plural } from "../../../../shared/text.ts";
import { type Entry, fit, nameChunks, type Outline, sizeOf } from "./layout.ts";
import type { Line } from "./lines.ts";

interface File {
  path: string;
  chunk: number;
  remark: string;
  changes: Line[];
}

interface Commit {
  id: string;
  chunk: number;
  author?: string;
  subject?: string;
  files: File[];
}

const COMMIT = /^(?:commit|From) ([0-9a-f]{7,64})\b|^([0-9a-f]{7,40}) (?!.*\d\d:\d\d:\d\d)(\S.*)/;
const HUNK = /^@@+ -\d+(?:,(\d+))? .*?\+\d+(?:,(\d+))? @@/;
const HEADER =
  /^(?:index |(?:dis)?similarity |(?:old|new) mode |(?:rename|copy) to |--- |diff |\\ |(?:\w*Date|Merge|Commit|Notes):| \d+ files? changed|$)/;
const REMARK = /^(new|deleted) file|^((?:rename|copy) from .*)|^(Binary) files/;
/** A file as `--stat`, `--numstat`, `--name-status` and `--name-only` give it. */
const LISTED = /^ (\S.*?) +\| +(\d+|Bin)|^(?:[A-Z]\d*|[\d-]+\t[\d-]+)\t(.+)|^([\w.@-]*[/.]\S+)$/;
/** The preview stops at this size if all that is left to add is changed lines. */
const WITH_CHANGES_BYTES = 2400;

function parse(lines: Line[]) {
  const commits: Commit[] = [{ id: "", chunk: 0, files: [] }];
  const rest: Line[] = [];
  let file: File | undefined;
  let restBefore = 0;
  let [oldLeft, newLeft] = [0, 0];
  const open = (path: string, chunk: number, remark = "") => {
    const { files } = commits.at(-1)!;
    file = files.slice(-200).find((listed) => listed.path === path);
    if (file) return Object.assign(file, { chunk, remark });
    file = { path, chunk, remark, changes: [] };
    return files.push(file);
  };
  for (const [at, line] of lines.entries()) {
    const { text, chunk } = line;
    if (file && (oldLeft > 0 || newLeft > 0) && /^(?:[ +-]|$)/.test(text)) {
      if (text[0] !== "+") oldLeft--;
      if (text[0] !== "-") newLeft--;
      if (/^[+-]/.test(text)) file.changes.push(line);
      continue;
    }
    const commit = commits.at(-1)!;
    // After a line that is no part of a log, what is indented is no message either.
    const isInCommit = commit.id !== "" && rest.length === restBefore;
    const [start, hunk, remark, listed] = [COMMIT, HUNK, REMARK, LISTED].map((form) => form.exec(text.slice(0, 500)));
    if (start) {
      commits.push({ id: (start[1] ?? start[2]!).slice(0, 10), chunk, subject: start[3], files: [] });
      file = undefined;
      restBefore = rest.length;
    } else if (text.startsWith("diff --git ")) open(text.replace(/^.* "?[abciow]\/|^.* |"$/g, ""), chunk);
    else if (text.startsWith("Only in ")) open(text.slice(8).replace(": ", "/"), chunk, "on one side only");
    else if (text.startsWith("+++ ")) {
      const path = (text === "+++ /dev/null" ? (lines[at - 1]?.text ?? text) : text).replace(
        /^... "?(?:[abciow]\/)?|"?(?:\t.*)?$/g,
        "",
      );
      if (!file || file.changes.length > 0 || !path.endsWith(file.path)) open(path, chunk);
    } else if (hunk && file) [oldLeft, newLeft] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
    else if (remark && file) file.remark = [file.remark, remark.slice(1).join("").toLowerCase()].join(" ").trim();
    else if (isInCommit && /^(?:Author|From): /.test(text)) commit.author = text.replace(/^\w+: +| <.*/g, "");
    else if (isInCommit && !file && /^(?: {4}|Subject: )/.test(text))
      commit.subject ??= text.replace(/^Subject:/, "").trim();
    else if (isInCommit && listed) open(listed[1] ?? listed[3] ?? listed[4]!, chunk, listed[2] && `±${listed[2]}`);
    else if (!HEADER.test(text)) rest.push(line);
  }
  return { commits, rest };
}

function countsOf(changes: Line[]): string {
  const added = changes.filter(({ text }) => text[0] === "+").length;
  return changes.length > 0 ? `+${added} -${changes.length - added}` : "";
}

const describeFile = ({ path, remark, changes }: File): string =>
  [clip(path, 200), remark, countsOf(changes)].filter(Boolean).join(" ");

function describeCommit({ id, subject = "", author, chunk, files }: Commit, filesShown: number): Entry {
  const more = files.length > filesShown ? [plural(files.length - filesShown, filesShown ? "more file" : "file")] : [];
  const names = [...files.slice(0, filesShown).map(describeFile), ...more].join(", ");
  const facts = [author, nameChunks([chunk])].filter(Boolean).join(", ");
  return { chunk, text: `${id} ${clip(subject, 120)} (${facts})${names && `: ${names}`}` };
}

/** Each commit with as many of its files as leaves room for the other commits. */
function listCommits(commits: Commit[], bytes: number): string[] {
  const listWith = (filesShown: number) => commits.map((commit) => describeCommit(commit, filesShown));
  const filesShown = [40, 12, 6, 3].find((count) => sizeOf(listWith(count).map(({ text }) => text)) < bytes - 100);
  return fit(listWith(filesShown ?? 2), bytes, "commit");
}

/** Every file, then the changed lines of those with the least change, which a sweeping one would otherwise bury. */
function listFiles(files: File[], bytes: number): string[] {
  const entries = files.map((file) => ({ ...file, text: `${describeFile(file)} (${nameChunks([file.chunk])})` }));
  const list = fit(entries, bytes, "file");
  const patches = files
    .filter(({ changes }) => changes.length > 0)
    .sort((a, b) => a.changes.length - b.changes.length)
    .map(({ path, chunk, changes }) => ({
      chunk,
      text: [`Changed in ${path}:`, ...changes.slice(0, 200).map(({ text }) => clip(text, 200))].join("\n"),
    }));
  const room = Math.min(bytes, WITH_CHANGES_BYTES) - sizeOf(list);
  return room > 0 ? [...list, ...fit(patches, room, "changed file")] : list;
}

function render(all: Commit[], bytes: number): string[] {
  const [loose, ...commits] = all as [Commit, ...Commit[]];
  const files = all.flatMap((commit) => commit.files);
  const totals = [
    commits.length > 0 && plural(commits.length, "commit"),
    files.length > 0 && plural(new Set(files.map(({ path }) => path)).size, "file"),
    countsOf(files.flatMap(({ changes }) => changes)),
  ];
  const text = [`${totals.filter(Boolean).join(", ")}:`];
  const room = () => bytes - sizeOf(text);
  if (commits.length === 1) text.push(describeCommit(commits[0]!, 0).text);
  if (commits.length > 1) text.push(...listCommits(commits, room() / (loose.files.length > 0 ? 2 : 1)));
  return [...text, ...listFiles(commits.length > 1 ? loose.files : files, room())];
}

export function outlineDiff(lines: Line[]): Outline | undefined {
  const { commits, rest } = parse(lines);
  const isDiff = rest.length <= lines.length / 2 && (commits.length > 1 || commits[0]!.files.length > 0);
  return isDiff ? { rest, render: (bytes) => render(commits, bytes) } : undefined;
}
