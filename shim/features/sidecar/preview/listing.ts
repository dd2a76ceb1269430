// A list of files, as find, tree or ls -R prints one: its folders with their counts, and the files that stand out.
import { clip, plural } from "../../../../shared/text.ts";
import { fit, nameChunks, type Outline, sizeOf } from "./layout.ts";
import { tally } from "./likeness.ts";
import type { Line } from "./lines.ts";

interface Listed {
  path: string;
  chunk: number;
}

const BRANCH = /^((?:[│|\s]\s{3})*)[├└|`][─-]{2} (.+)/;
const LONG_FORM = /^[-dlcbps][-rwxsStT]{9}\S*(?: +\S+){7} (.+)/;
const FOLDER_HEADING = /^([\w.@~-]+|[\w.@~-]*\/[^:]*):$/;
const PATH = /^(?:[A-Z]:)?[^\s:"=|]+$|^\.?\/[^:"=|\t]+$/;
const FILE_NAME = /^[^,]*(?:\/[^\s/]+|\.[A-Za-z]\w{0,5})$/;
const PATH_CHARS = 500;
const NAMES_ON_A_LINE = 40;

function parse(lines: Line[]) {
  const listed: Listed[] = [];
  const rest: Line[] = [];
  const branches: string[] = [];
  let folder: string | undefined;
  for (const [at, line] of lines.entries()) {
    const { text, chunk } = line;
    if (/^(?:|total \d+\w?|\d+ director(?:y|ies), \d+ files?)$/.test(text)) continue;
    const branch = BRANCH.exec(text);
    const heading = !lines[at - 1]?.text && (folder || at < 40) && FOLDER_HEADING.exec(text);
    if (branch) {
      branches.splice(branch[1]!.length / 4, Infinity, branch[2]!);
      listed.push({ path: branches.join("/"), chunk });
    } else if (heading) folder = heading[1];
    else if (folder && (LONG_FORM.test(text) || !/^\s|: | {2}| = | \.\.\./.test(text))) {
      listed.push({ path: `${folder}/${LONG_FORM.exec(text)?.[1] ?? text}`, chunk });
    } else if (text.length < PATH_CHARS && PATH.test(text)) listed.push({ path: text.replaceAll("\\", "/"), chunk });
    else rest.push(line);
  }
  const tidied = listed.map(({ path, chunk }) => ({ path: path.replace(/^\.\/|\/$/g, ""), chunk }));
  const folders = new Set(tidied.map(({ path }) => folderOf(path)));
  const files = tidied.filter(({ path }) => !folders.has(`${path}/`) && !/(?:^|\/)\.\.?$/.test(path));
  return { files, rest };
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
const kindOf = (path: string): string => /(?<=[^/])\.\w+$/.exec(path)?.[0] ?? "no extension";

/** A line for each folder, from the top down, while there is room. */
export function outlineFolders(files: Listed[], bytes: number): string[] {
  const described = [];
  const queue = [{ folder: "", files }];
  for (const { folder, files } of queue) {
    const groups = Map.groupBy(files, ({ path }) => path.slice(0, path.indexOf("/", folder.length) + 1));
    const own = groups.get("") ?? [];
    groups.delete("");
    const inner = [...groups]
      .map(([folder, files]) => ({ folder, files }))
      .sort((a, b) => b.files.length - a.files.length);
    queue.push(...inner.slice(0, NAMES_ON_A_LINE));
    if (inner.length === 1 && own.length === 0) continue;
    const names = [
      ...inner.map((child) => `${child.folder.slice(folder.length)} ${child.files.length}`),
      ...own.map(({ path }) => path.slice(folder.length)),
    ];
    const more = names.length > NAMES_ON_A_LINE ? `, and ${names.length - NAMES_ON_A_LINE} more` : "";
    const where = `${plural(files.length, "file")}, ${nameChunks(files.map(({ chunk }) => chunk))}`;
    const contents = `${clip(names.slice(0, NAMES_ON_A_LINE).join(", "), 700)}${more}`;
    described.push({ contents, text: `${folder || "./"} (${where}): ${contents}`, chunk: files[0]!.chunk });
  }
  const entries = [...Map.groupBy(described, ({ contents }) => contents).values()].map(([first, ...others]) => ({
    chunk: first!.chunk,
    text: others.length > 0 ? `${first!.text} [${others.length + 1} folders have just these]` : first!.text,
  }));
  return fit(entries, bytes, "folder");
}

/** Files of a rare kind, then those whose folder's name or whose own is rare where nearly all others recur. */
function unusualIn(files: Listed[]): Listed[] {
  const traits = [kindOf, (path: string) => path.split("/").at(-2) ?? "", (path: string) => path.split("/").at(-1)!];
  const unusual = traits.flatMap((traitOf, at) => {
    const counts = tally(files.map(({ path }) => traitOf(path)));
    const countOf = ({ path }: Listed) => counts.get(traitOf(path))!;
    const rare = files.filter((file) => countOf(file) <= 3).sort((a, b) => countOf(a) - countOf(b));
    return at === 0 || rare.length <= files.length / 20 ? rare : [];
  });
  return [...new Set(unusual)];
}

function render(files: Listed[], bytes: number): string[] {
  const kinds = [...tally(files.map(({ path }) => kindOf(path)))].sort((a, b) => b[1] - a[1]);
  const counts = kinds.slice(0, 12).map(([kind, count]) => `${clip(kind, 20)} ${count}`);
  const text = [`${plural(files.length, "file")}: ${counts.join(", ")}${kinds.length > counts.length ? ", …" : ""}`];
  text.push(...outlineFolders(files, bytes * 0.45));
  const unusual = unusualIn(files).map(({ path, chunk }) => ({ chunk, text: `${path} (${nameChunks([chunk])})` }));
  if (unusual.length > 0) text.push("Unlike the others:", ...fit(unusual, bytes * 0.8 - sizeOf(text), "file"));
  return text;
}

export function outlineListing(lines: Line[]): Outline | undefined {
  const { files, rest } = parse(lines);
  const named = files.filter(({ path }) => FILE_NAME.test(path.slice(-200)));
  const isListing =
    named.length > 4 * (rest.length + (files.length - named.length)) && named.length >= lines.length / 4;
  return isListing ? { rest, render: (bytes) => render(files, bytes) } : undefined;
}
