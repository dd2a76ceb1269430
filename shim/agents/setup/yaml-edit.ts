import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";

const commentsOf = (node: unknown) => (isNode(node) ? [node.commentBefore, node.comment] : []);
const joined = (comments: (string | null | undefined)[]): string | null => comments.filter(Boolean).join("\n") || null;

/** Sets one top-level key, or with `undefined` removes it. Comments stay, and so do a list's remaining items. */
export function setYamlKey(text: string, key: string, value: unknown): string {
  const document: Document = parseDocument(text.replaceAll("\r\n", "\n"), { intAsBigInt: true });
  const old: unknown = document.get(key, true);
  if (!isMap(document.contents)) document.contents = null;

  if (value === undefined) {
    const pairs = isMap(document.contents) ? document.contents.items : [];
    const at = pairs.findIndex((pair) => isScalar(pair.key) && pair.key.value === key);
    const comments = [...commentsOf(pairs[at]?.key), ...commentsOf(old)];
    const next = pairs[at + 1]?.key;
    if (isNode(next)) next.commentBefore = joined([...comments, next.commentBefore]);
    else document.comment = joined([...comments, document.comment]);
    document.delete(key);
  } else if (isSeq(old) && Array.isArray(value)) {
    old.flow &&= old.items.length > 0;
    old.items = value.map((item) => old.items.find((node) => isScalar(node) && node.value === item) ?? item);
  } else {
    document.set(key, Object.assign(document.createNode(value), { commentBefore: joined(commentsOf(old)) }));
  }
  const edited = document.toString({
    lineWidth: 0,
    indent: /^( +)[\w"'-]/m.exec(text)?.[1]?.length ?? 2,
    indentSeq: !/^- /m.test(text),
    flowCollectionPadding: /[[{] \S/.test(text),
  });
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}
