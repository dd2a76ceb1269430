// Edits to a YAML file of settings, Sluice's or an agent's, that leave the rest as its author wrote it.
import { isDeepStrictEqual } from "node:util";
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  Scalar,
  type Tags,
  visit,
  YAMLMap,
} from "yaml";
import { KEYS } from "./schema.ts";

interface Entry {
  key: string;
  pair: Pair;
  map: YAMLMap;
  /** The entry of the group that holds it. */
  group?: Entry;
}

export const BOM = "\ufeff";

/** Left to itself, the library would write `007` as 7 and round a long id. */
const numbersAsWritten = (tags: Tags): Tags =>
  tags.map((tag) =>
    typeof tag === "object" && !tag.collection && /:(?:int|float)$/.test(tag.tag)
      ? { ...tag, stringify: ({ source, value }: Scalar) => source ?? String(value) }
      : tag,
  );

export const parse = (text: string): Document =>
  parseDocument(text.replace(BOM, "").replace(/\r\n?/g, "\n"), { customTags: numbersAsWritten });

/** Writes the document in the manner of the text that it came from. */
export function print(document: Document, original: string): string {
  const text = document.toString({
    lineWidth: 0,
    indent: /^( +)[\w"'-]/m.exec(original)?.[1]?.length ?? 2,
    indentSeq: !/^- /m.test(original),
    flowCollectionPadding: /[[{] \S/.test(original),
  });
  return (original.startsWith(BOM) ? BOM : "") + (original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

const isGroup = (name: string): boolean => KEYS.some((key) => key.startsWith(`${name}.`));
const isNull = (node: unknown): boolean => node === null || (isScalar(node) && node.value === null);
const plain = (document: Document, node: unknown): unknown => (isNode(node) ? node.toJS(document) : node);
const joined = (comments: (string | null | undefined)[]) => comments.filter(Boolean).join("\n") || undefined;

/** Every key by its dotted path, whether it is written nested or dotted. */
function entriesOf(map: unknown, group?: Entry): Entry[] {
  if (!isMap(map)) return [];
  return map.items.flatMap((pair) => {
    const entry = { key: group ? `${group.key}.${pair.key}` : String(pair.key), pair, map, group };
    return [entry, ...(isGroup(entry.key) ? entriesOf(pair.value, entry) : [])];
  });
}

function commentsIn(...nodes: unknown[]): string | undefined {
  const comments: Node["comment"][] = [];
  for (const root of nodes.filter(isNode))
    visit(root, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) });
  return joined(comments);
}

/** What the file says, before validation. A key with no value says nothing. */
export const valuesOf = (document: Document): Record<string, unknown> =>
  Object.fromEntries(
    entriesOf(document.contents)
      .filter(({ key, pair }) => !isGroup(key) && !isNull(pair.value))
      .map(({ key, pair }) => [key, plain(document, pair.value)]),
  );

/** Gives `pair` a new value under the old one's comments. Items that stay in a list keep their own. */
function replace(document: Document, pair: Pair, value: unknown): Node {
  const old = isNode(pair.value) ? pair.value : undefined;
  const node: Node = document.createNode(value);
  const unused = isSeq(old) ? [...old.items] : [];
  if (isSeq(old) && isSeq(node)) {
    node.flow = old.flow && old.items.length > 0;
    node.items = node.items.map((item) => {
      const at = unused.findIndex((one) => isDeepStrictEqual(plain(document, one), plain(document, item)));
      return at < 0 ? item : unused.splice(at, 1)[0];
    });
  }
  // The comments under a key that had no value head its new list.
  const isFilled = isNull(old) && isSeq(node);
  node.commentBefore = isFilled ? commentsIn(old) : joined([old?.commentBefore, commentsIn(...unused)]);
  node.comment = isFilled ? undefined : old?.comment;
  node.anchor = old?.anchor;
  pair.value = node;
  return node;
}

/** The map that a new key belongs in, and its name there. It follows the way that its neighbours are written. */
function placeFor(document: Document, root: YAMLMap, key: string): [YAMLMap, string] {
  const dot = key.lastIndexOf(".");
  if (dot < 0) return [root, key];
  const [prefix, name] = [key.slice(0, dot), key.slice(dot + 1)];
  const entries = entriesOf(root);
  let group = entries.find((entry) => entry.key === prefix)?.pair;
  if (!group && !entries.some((entry) => entry.key.startsWith(`${prefix}.`))) group = add(document, root, prefix, {});
  if (group && isNull(group.value)) replace(document, group, {});
  return isMap(group?.value) ? [group.value, name] : [root, key];
}

function add(document: Document, root: YAMLMap, key: string, value: unknown): Pair {
  const [map, name] = placeFor(document, root, key);
  const pair = document.createPair(name, value);
  // `{}` is the only way to write an empty map, so it shows no taste for braces.
  if (map.items.length === 0) map.flow = false;
  map.items.push(pair);
  return pair;
}

/** Its comments pass to the next key. A group that is left with neither keys nor comments goes too. */
function remove({ pair, map, group }: Entry): void {
  const at = map.items.indexOf(pair);
  map.items.splice(at, 1);
  const comments = commentsIn(pair.key, pair.value);
  const next = map.items[at]?.key;
  if (isNode(next)) {
    next.commentBefore = joined([comments, next.commentBefore]);
    next.spaceBefore ||= isNode(pair.key) && pair.key.spaceBefore;
  } else if (map.items.length > 0) map.comment = joined([comments, map.comment]);
  else map.commentBefore = joined([map.commentBefore, comments]);
  if (!group || map.items.length > 0) return;
  // An empty map would be written `{}`, under which nobody can add a line.
  if (commentsIn(map))
    group.pair.value = Object.assign(new Scalar(null), { source: "", commentBefore: commentsIn(map) });
  else remove(group);
}

/** Sets a key wherever it is written, or with `undefined` removes it. */
export function change(document: Document, key: string, value: unknown): void {
  const root = isMap(document.contents) ? document.contents : new YAMLMap();
  if (root !== document.contents) root.commentBefore = commentsIn(document.contents);
  document.contents = root;
  const entries = entriesOf(root).filter((entry) => entry.key === key);
  if (value === undefined) entries.forEach(remove);
  else if (entries.length === 0) add(document, root, key, value);
  else for (const { pair } of entries) replace(document, pair, value);
}
