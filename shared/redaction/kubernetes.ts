import { LINE_PREFIX } from "./assignments.ts";
import { isPlaceholder } from "./looks.ts";
import { LONGEST_MATCH, leadOf, type Secret } from "./secret.ts";

/** A manifest's kind, the start of its data, and the start of another manifest. */
const LANDMARK = /\bkind"?: ?["']?([A-Z]\w{1,64})|\b(data|stringData)"?: ?(?:\{|(?=\r?\n))|---\r?\n|\bapiVersion"?:/g;
const INDENT = new RegExp(`^${LINE_PREFIX}?([ +-]*)`);
const YAML_ENTRY = /^["']?[\w.-]+["']?: +(?:[|>][+-]?$|["']?)/;
const JSON_ENTRY = /\s{0,64}"?[\w.-]{1,253}"?: ?"((?:\\.|[^"\\\n]){0,32768})",?/dy;

const secret = (text: string, start: number, end: number): Secret[] =>
  end > start && !isPlaceholder(text.slice(start, end)) ? [{ start, end, kind: "secret" }] : [];

function jsonValues(text: string, from: number): Secret[] {
  const secrets: Secret[] = [];
  JSON_ENTRY.lastIndex = from;
  for (let entry = JSON_ENTRY.exec(text); entry; entry = JSON_ENTRY.exec(text))
    secrets.push(...secret(text, ...entry.indices![1]!));
  return secrets;
}

/** The values in the lines after `from` that are indented further than `data:`. */
function yamlValues(text: string, from: number): Secret[] {
  const depth = INDENT.exec(leadOf(text, from))![1]!.length;
  const secrets: Secret[] = [];
  let entryDepth: number | undefined;
  for (const { 0: line, index } of text.slice(from, from + LONGEST_MATCH / 2).matchAll(/[^\r\n]+/g)) {
    const [margin, indent = ""] = INDENT.exec(line)!;
    const content = line.slice(margin.length);
    if (!content || content.startsWith("#")) continue;
    if (indent.length <= depth) break;
    entryDepth ??= indent.length;
    const key = indent.length > entryDepth ? "" : YAML_ENTRY.exec(content)?.[0];
    if (key === undefined) continue;
    const end = from + index + line.length - (/["']$/.test(key) && line.endsWith(key.at(-1)!) ? 1 : 0);
    secrets.push(...secret(text, from + index + margin.length + key.length, end));
  }
  return secrets;
}

/** Every value in the data of a Kubernetes Secret, whatever it is called. */
export function findInManifests(text: string): Secret[] {
  if (!/kind"?: ?["']?Secret\b/.test(text)) return [];
  const secrets: Secret[] = [];
  let kind: string | undefined;
  let data: number[] = [];
  let searchedTo = 0;
  for (const { 0: landmark, 1: named, 2: isData, index } of text.matchAll(LANDMARK)) {
    if (isData) data.push(index + landmark.length);
    else if (named) {
      // `kubectl` sorts the fields, so the kind may come after the data, but not as a new object's first field.
      if (/(?:- |\{\s*")$/.test(text.slice(Math.max(0, index - 32), index))) data = [];
      kind = named;
    } else {
      data = [];
      const followsKind = /kind"?: ?["']?Secret\W*$/.test(text.slice(Math.max(0, index - 48), index));
      if (landmark.startsWith("---") || !followsKind) kind = undefined;
    }
    if (kind && kind !== "Secret") data = [];
    if (kind !== "Secret") continue;
    for (const from of data.splice(0)) {
      if (from < searchedTo) continue;
      for (const found of (text[from - 1] === "{" ? jsonValues : yamlValues)(text, from)) secrets.push(found);
      searchedTo = secrets.at(-1)?.end ?? 0;
    }
  }
  return secrets;
}
