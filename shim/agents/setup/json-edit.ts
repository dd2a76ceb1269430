// Edits JSON in place. jsonc-parser's own `modify` drops the comments around what it removes, and reformats neighbours.
import { applyEdits, createScanner, type Edit, type Node, parseTree, visit } from "jsonc-parser";

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (offset: number, end: number, content = ""): Edit => ({ offset, length: end - offset, content });
const keyOf = (property: Node): string => property.children![0]!.value;

/** A line break, and the indentation of the line on which `node` starts. */
const newLineAt = (text: string, { offset }: Node): string =>
  (text.includes("\r\n") ? "\r\n" : "\n") + /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];

/** The edit that removes the comma after a member, if there is one. */
function commaAfter(text: string, member: Node | undefined): Edit | undefined {
  if (!member) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  const at = scanner.getTokenOffset();
  return text[at] === "," ? splice(at, at + 1) : undefined;
}

/** A value as it would be written in the place of `node`: on one line if that is, or if it is empty and the file is. */
function print(text: string, node: Node, value: unknown): string {
  const model = node.children?.length ? text.slice(node.offset, endOf(node)) : node.parent && text.trim();
  const indent = model && !model.includes("\n") ? "" : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ");
  return JSON.stringify(value, null, indent).replaceAll("\n", newLineAt(text, node));
}

/** Adds the members of `more` after the last member and any comment that follows it. */
function append(text: string, parent: Node, more: object): Edit[] {
  const [last, close] = [parent.children!.at(-1), endOf(parent) - 1];
  const end = text.slice(0, close).trimEnd().length;
  const members = print(text, parent, more).slice(1, -1);
  if (!last) return [splice(end, close, members)];
  if (commaAfter(text, last)) return [splice(end, end, `${members.trimEnd()},`)];
  return [splice(endOf(last), end, `,${text.slice(endOf(last), end)}${members.trimEnd()}`)];
}

/** Each on a line of its own, to be written where the node was. */
function commentsIn(text: string, node: Node): string {
  const source = text.slice(node.offset, endOf(node));
  const whole = node.type === "property" ? `{${source}}` : source;
  let comments = "";
  visit(whole, { onComment: (at, length) => (comments += newLineAt(text, node) + whole.slice(at, at + length)) });
  return comments;
}

function replace(text: string, node: Node, value: unknown): Edit[] {
  const comments = commentsIn(text, node);
  return [splice(node.offset, endOf(node), (comments && comments + newLineAt(text, node)) + print(text, node, value))];
}

function remove(text: string, member: Node): Edit[] {
  const { parent, offset } = member;
  const comments = commentsIn(text, member);
  const start = text.slice(0, offset).trimEnd().length;
  const rest = text.slice(endOf(member));
  if (!comments && start === parent!.offset + 1 && /^\s*,?\s*[\]}]/.test(rest))
    return [splice(start, endOf(parent!) - 1)];
  // What follows on its line must not end up in a `//` comment.
  const needsLine = (comments || text.slice(start, offset).includes("\n")) && !/^,?[ \t]*\r?\n/.test(rest);
  const comma = commaAfter(text, member) ?? commaAfter(text, parent!.children!.at(-2));
  return [
    splice(start, endOf(member), comments + (needsLine ? newLineAt(text, member) : "")),
    ...(comma ? [comma] : []),
  ];
}

/** The edits for the first place where `node` differs from `value`. */
function firstChange(text: string, node: Node, value: unknown): Edit[] | undefined {
  const members = node.children ?? [];
  if (node.type === "array" && Array.isArray(value)) {
    for (const [at, item] of members.entries()) {
      const edits = at < value.length ? firstChange(text, item, value[at]) : [];
      if (edits) return members.length > value.length ? remove(text, item) : edits;
    }
    return members.length < value.length ? append(text, node, value.slice(members.length)) : undefined;
  }
  if (node.type === "object" && value && typeof value === "object" && !Array.isArray(value)) {
    const wanted = new Map(Object.entries(value));
    // Of a key that is written twice, the last counts.
    for (const [key, property] of new Map(members.map((one) => [keyOf(one), one]))) {
      const edits = wanted.has(key)
        ? firstChange(text, property.children![1]!, wanted.get(key))
        : remove(text, property);
      if (edits) return edits;
      wanted.delete(key);
    }
    return wanted.size > 0 ? append(text, node, Object.fromEntries(wanted)) : undefined;
  }
  return !node.children && node.value === value ? undefined : replace(text, node, value);
}

/**
 * Makes `text`, which is JSON that may have comments and trailing commas, say `value`. Only what differs is rewritten.
 * @example editJson('{"a":1.0}', { a: 1, b: [2] }) // '{"a":1.0,"b":[2]}'
 */
export function editJson(text: string, value: unknown): string {
  const edits = firstChange(text, parseTree(text)!, value);
  return edits ? editJson(applyEdits(text, edits), value) : text;
}
