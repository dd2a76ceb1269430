// A search's results: its files with their counts, and one match of each pattern.
import { clip, plural } from "../../../../shared/text.ts";
import { fit, NOTE_BYTES, nameChunks, type Outline, sizeOf } from "./layout.ts";
import { shapeOf } from "./likeness.ts";
import type { Line } from "./lines.ts";
import { outlineFolders } from "./listing.ts";

interface Match extends Line {
  path: string;
  code: string;
}

const PATH = /(?:[A-Z]:)?[^\s:"'=[{(]*(?:[/\\][^:\t"=]{1,200}?|\.[A-Za-z]\w{0,9})/.source;
const MATCH = new RegExp(`^(${PATH}):(?!//|:)(?:\\d+:)*`);
const HEADING = new RegExp(`^(?:#+ )?(${PATH}):?$`);
const WITH_MATCHES_BYTES = 2400;

function parse(lines: Line[]) {
  const matches: Match[] = [];
  const others: Line[] = [];
  let heading: string | undefined;
  for (const line of lines) {
    const text = line.text.slice(0, 400);
    const numbered = heading ? /^[ *]*\d+([:|-])/.exec(text) : null;
    const [start, path] = numbered ? [numbered[0], heading] : (MATCH.exec(text) ?? []);
    if (numbered?.[1] === "-" || /^(?:--)?$/.test(text)) continue;
    // A line of context can have a colon of its own.
    if (start && path && !/\.\w+-\d+-|^[\d/-]+[ T]/.test(path)) {
      matches.push({ ...line, path, code: text.slice(start.length).trim() });
    } else if (HEADING.test(text) && !/\.\w+-\d+-/.test(text)) heading = HEADING.exec(text)![1];
    else others.push(line);
  }
  const paths = new Set(matches.map(({ path }) => path));
  const isContext = ({ text }: Line) =>
    [...text.slice(0, 300).matchAll(/-/g)].some(({ index }) => paths.has(text.slice(0, index)));
  return { matches, rest: others.filter((line) => !isContext(line)) };
}

function render(matches: Match[], bytes: number): string[] {
  const files = [...Map.groupBy(matches, ({ path }) => path)];
  const text = [`${plural(matches.length, "matching line")} in ${plural(files.length, "file")}:`];
  const entries = [...Map.groupBy(files, ([, own]) => own[0]!.chunk)].map(([chunk, own]) => ({
    chunk,
    text: `${nameChunks([chunk])}: ${own.map(([path, { length }]) => `${path} (${length})`).join(", ")}`,
  }));
  if (sizeOf(entries.map((entry) => entry.text)) < bytes - 2 * NOTE_BYTES)
    text.push(...entries.map((entry) => entry.text));
  else {
    text.push(
      ...outlineFolders(
        files.map(([, own]) => own[0]!),
        bytes / 3,
      ),
      "Files with the most:",
    );
    const busiest = files
      .sort((a, b) => b[1].length - a[1].length)
      .map(([path, own]) => ({
        chunk: own[0]!.chunk,
        text: `${path} (${own.length}, ${nameChunks([own[0]!.chunk])})`,
      }));
    text.push(...fit(busiest, bytes * 0.75 - sizeOf(text), "file"));
  }

  // A definition among its uses has a shape of its own.
  const kinds = [...Map.groupBy(matches, ({ code }) => shapeOf(code)).values()].sort((a, b) => a.length - b.length);
  const examples = kinds.map(([first, ...others]) => ({
    chunk: first!.chunk,
    text: `${first!.text.startsWith(first!.path) ? "" : `${first!.path}:`}${clip(first!.text.replace(/\s+/g, " "), 200)}${others.length > 0 ? ` [${others.length + 1} of this shape]` : ""}`,
  }));
  const room = Math.min(bytes - sizeOf(text), Math.max(800, WITH_MATCHES_BYTES - sizeOf(text))) - 40;
  return [...text, "One of each shape, the rarest first:", ...fit(examples, room, "shape")];
}

/** Other tools start their lines with a path too, so unless the command was a search, the lines must read as one's. */
export function outlineMatches(lines: Line[], call: string, hasFailed: boolean): Outline | undefined {
  const isSearch = /(?<!\| *)(?<![\w-])(?:[ef]?grep|rg|ag|ack)\s/.test(call);
  if (hasFailed && !isSearch) return undefined;
  const { matches, rest } = parse(lines);
  if (matches.length <= 4 * rest.length || matches.length < lines.length / 25) return undefined;
  const code = matches.filter(
    ({ text, path }) => /\.\w+$/.test(path) && !/^(?:[^:]+(?::\d+)*:|\s+\d+:\d+) \S/.test(text),
  );
  const isCode = code.length > matches.length / 2 && code.some(({ path }) => path !== code[0]!.path);
  return isSearch || isCode ? { rest, render: (bytes) => render(matches, bytes) } : undefined;
}
