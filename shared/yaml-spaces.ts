// Text from a web page or a Mac's keyboard has spaces that are letters to YAML.

const ODD = String.raw`\u00a0\u1680\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff`;
const HAS_ODD = new RegExp(`[${ODD}]`);
const NO_WIDTH = /[\u200b-\u200f\u2060\ufeff]/;
/** Quoted text and a comment stay as they are. */
const PIECE = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|'[^']*'|[ \t${ODD}]+(#.*)?`, "g");
const OPENS_BLOCK = /[:-] +[|>][-+\d]{0,2} *(?:#.*)?$/;

/** Indentation keeps its width. */
const plainIndent = (indent: string): string =>
  [...indent].map((char) => (NO_WIDTH.test(char) ? "" : HAS_ODD.test(char) ? " " : char)).join("");

/** Replaces the spaces that part a line's keys and values. One within a value may be meant. */
function plainSeparators(line: string): string {
  const colon = line.indexOf(":");
  const bracket = /(?:^|:[^\p{L}\p{N}"']*)[[{]/u.exec(line)?.index ?? Infinity;
  return line.replace(PIECE, (piece, comment: string = "", at: number) => {
    const end = at + piece.length - comment.length;
    if (/^["']/.test(piece) || !HAS_ODD.test(line.slice(at, end))) return piece;
    const [before, after] = [line.charAt(at - 1), line.charAt(end)];
    if (end === colon || after === "") return "";
    const isInList = at > bracket && (/[,:[{]/.test(before) || /[\]}]/.test(after));
    return at === colon + 1 || (at === 1 && before === "-") || comment || isInList ? ` ${comment}` : piece;
  });
}

/**
 * YAML with plain spaces wherever a no-break or invisible one stands for one, and the lines changed, counted from 0.
 *
 * @example plainSpaces("a:\u00a0b") // { text: "a: b", respaced: [0] }
 */
export function plainSpaces(text: string): { text: string; respaced: number[] } {
  const respaced: number[] = [];
  if (!HAS_ODD.test(text)) return { text, respaced };
  const indentation = new RegExp(`^[ \t${ODD}]*`);
  let blockDepth = Infinity;
  const lines = text.split("\n").map((line, at) => {
    const typed = indentation.exec(line)![0];
    const [indent, rest] = [plainIndent(typed), line.slice(typed.length)];
    const isText = !rest || rest.startsWith("#") || indent.length > blockDepth;
    const plain = indent + (isText ? rest : plainSeparators(rest));
    if (!isText) blockDepth = OPENS_BLOCK.test(plain) ? indent.length : Infinity;
    if (plain !== line) respaced.push(at);
    return plain;
  });
  return { text: lines.join("\n"), respaced };
}
