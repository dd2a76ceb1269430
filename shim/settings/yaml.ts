// A settings or rule file as its author meant it, where YAML would refuse it for an obscure reason or quietly read something else.
import { LineCounter, type Node, parseDocument, Scalar, type Tags, visit } from "yaml";
import { plainSpaces } from "../../shared/yaml-spaces.ts";

const CURLY_QUOTED = /^[“„‘]([^“”„‘’]*)[”“’]$/;
/** A pattern's `\b` or a Windows path, with no doubled backslash to show that its author knew of escapes. */
const STRAY_ESCAPE = /^(?!.*\\\\)(?:[a-z]:\\|.*\\b)/i;
const AS_TYPED = "which was read as typed. Put the value in single quotes";

const CAUSES: [RegExp, string][] = [
  [/^\s*(?:```|~~~)/, "has a Markdown fence"],
  [/^\s*\/[/*]/, "has a comment that does not start with #"],
];

/** Gives a scalar the value that was meant, and says what was wrong with it. */
function repair(node: Scalar, typed: string): string | undefined {
  const { value, tag, type, comment } = node;
  if (typeof value !== "string") return undefined;
  if (tag?.startsWith("!")) {
    node.value = `${tag} ${value}`.trim();
    return `a value that starts with !, ${AS_TYPED}`;
  }
  if (type === Scalar.QUOTE_DOUBLE && STRAY_ESCAPE.test(typed.slice(1))) {
    node.value = typed.slice(1, -1);
    return `a backslash in double quotes, ${AS_TYPED}`;
  }
  if (type !== Scalar.PLAIN) return undefined;
  if (CURLY_QUOTED.test(value)) {
    node.value = value.slice(1, -1);
    return "curly quotes, which were read as plain ones. Retype them";
  }
  if (/^\d/.test(comment ?? "")) return "a # that starts a comment. Quote the value, or put a space after the #";
}

/** `notes` are clauses that start with a line's number. Throws the first fault that cannot be repaired. */
export function readYaml(typed: string, customTags?: (tags: Tags) => Tags): { value: unknown; notes: string[] } {
  const { text, respaced } = plainSpaces(typed.replace(/\r\n?/g, "\n"));
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { logLevel: "error", customTags, lineCounter });
  const [error] = document.errors;
  if (error) {
    const lines = text.split("\n");
    for (const [pattern, cause] of CAUSES) {
      const at = lines.findIndex((line) => pattern.test(line));
      if (at >= 0 && at <= (error.linePos?.[0].line ?? 0)) throw new Error(`line ${at + 1} ${cause}`);
    }
    if (error.code !== "MULTIPLE_DOCS") throw error;
    throw new Error(`the --- on line ${error.linePos?.[0].line} starts a second document`);
  }

  const notes = respaced
    .slice(0, 1)
    .map((at) => `line ${at + 1} has a no-break or invisible space, which was read as a plain one. Retype it`);
  const note = ({ range }: Node, fault?: string) => {
    if (fault) notes.push(`line ${lineCounter.linePos(range![0]).line} has ${fault}`);
  };
  visit(document, {
    Scalar(_, node) {
      if (node.range) note(node, repair(node, text.slice(node.range[0], node.range[1])));
    },
    Alias(_, node) {
      if (text.includes(`&${node.source}`)) return undefined;
      note(node, `a value that starts with *, ${AS_TYPED}`);
      return new Scalar(`*${node.source}`);
    },
  });
  return { value: document.toJS(), notes };
}
