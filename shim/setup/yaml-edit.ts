import { type Document, isMap, isScalar, isSeq, parseDocument } from "yaml";

/** Sets one top-level key, or with `undefined` removes it. Comments stay, and so do a list's remaining items. */
export function setYamlKey(text: string, key: string, value: unknown): string {
  const document: Document = parseDocument(text.replaceAll("\r\n", "\n"), { intAsBigInt: true });
  const old: unknown = document.get(key, true);
  if (!isMap(document.contents)) document.contents = null;

  if (value === undefined) {
    document.delete(key);
  } else if (isSeq(old) && Array.isArray(value)) {
    old.flow &&= old.items.length > 0;
    old.items = value.map((item) => old.items.find((node) => isScalar(node) && node.value === item) ?? item);
  } else {
    document.set(key, value);
  }
  const edited = document.toString({
    lineWidth: 0,
    indent: /^( +)[\w"'-]/m.exec(text)?.[1]?.length ?? 2,
    indentSeq: !/^- /m.test(text),
    flowCollectionPadding: /[[{] \S/.test(text),
  });
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}
