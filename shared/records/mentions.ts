// The paths that a skill's files mention. Whether one means anything is for the caller to find out.
import { posix } from "node:path";
import { unescape as decode } from "node:querystring";
import { blankCode } from "../blank-code.ts";
import { LIMITS } from "../limits.ts";
import { computedPathsIn } from "./computed-paths.ts";
import { isMarkdown } from "./kinds.ts";
import { PATH_CHAR, placeholdersIn } from "./placeholders.ts";
import type { SnapshotFile } from "./snapshot.ts";

/** The text from `start` to `end` stands for `path`, from the folder `base`. */
export interface Reading {
  start: number;
  end: number;
  base: string;
  path: string;
}

export interface Mention {
  /** `computed` starts from a script's own place, and so does `import`, which is a Python module's name. */
  kind: "link" | "text" | "computed" | "import";
  /** The likeliest first. */
  readings: Reading[];
}

/** The target of `[text](target)` or of `[label]: target`. */
const LINK =
  /(?:\]\( ?|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: +(?=\S{1,512}(?: +["'(].*)?$))(?:<([^<>\n]{1,512})>|((?:[^\s()<>]|\([^\s()]{0,64}\)){1,512}))/gm;
/** A URL, an anchor, an absolute path, or a variable in a template. */
const NOT_RELATIVE = /^(?:[a-z][\w+.-]*:|[#/~?])|[{$[*]/i;
const DOTTED = new RegExp(String.raw`(?<![\w./\\-])\.\.?/${PATH_CHAR}{1,512}`, "g");
/** An author's own word for the skill's folder, as in `<skill folder>/../probe` and `$MY_SKILL/../probe`. */
const OWN_FOLDER = String.raw`\$\w{0,30}skill(?!s)\w{0,30}|[{<][\w '-]{0,30}skill(?!s)[\w '-]{0,30}[}>]`;
const AFTER_VARIABLE = new RegExp(String.raw`\.\./(?<=(?:${OWN_FOLDER})"?/\.\./)${PATH_CHAR}{1,512}`, "gi");
/** What goes on from a name's start to a pattern, a variable or a blank to be filled in. */
const WILDCARD = /\*\.|\$[\w{]|\{\w|<(?!br\b)\w/y;
const WITH_SPACES = /[\w./-]{1,200}(?: \w[\w./-]{0,100}){1,8}(?=["'`])/y;
/** In Markdown, this starts a sample of the user's own code. */
const IMPORT = /(?:\bfrom|\bimport|\b(?:require|import|mock)\() ?["']$/;
const SCRIPT = /\.(?:sh|bash|zsh|ps1|py|rb|pl|[cm]?[jt]s)$/i;

export const isScript = (path: string, text: string): boolean => SCRIPT.test(path) || text.startsWith("#!");

export const targetOf = ({ base, path }: Reading): string => posix.join(base, path.normalize("NFC"), ".");

function linksIn(text: string, base: string): Mention[] {
  if (!text.includes("](") && !text.includes("]:")) return [];
  return [...blankCode(text).matchAll(LINK)].flatMap(({ 0: whole, 1: bracketed, 2: bare, index }): Mention[] => {
    const address = bracketed ?? bare ?? "";
    const start = index + whole.lastIndexOf(address);
    const typed = address.replace(/[#?].*/, "");
    const reading = { start, end: start + typed.length, base, path: decode(typed) };
    return NOT_RELATIVE.test(address) ? [] : [{ kind: "link", readings: [reading] }];
  });
}

/** A placeholder's path is filled in, and not reworded. */
function afterVariables(text: string): RegExpExecArray[] {
  const found = [...text.matchAll(AFTER_VARIABLE)];
  if (found.length === 0) return [];
  const filled = new Set(placeholdersIn(text).map(({ end, rest }) => end - rest.length));
  return found.filter(({ index }) => !filled.has(index));
}

function dottedIn(text: string, bases: string[], isProse: boolean): Mention[] {
  return [...text.matchAll(DOTTED), ...(isProse ? afterVariables(text) : [])].flatMap(
    ({ 0: token, index: start }): Mention[] => {
      if (isProse && IMPORT.test(text.slice(Math.max(0, start - 12), start))) return [];
      WITH_SPACES.lastIndex = start;
      WILDCARD.lastIndex = start + token.length;
      const folder = WILDCARD.test(text) ? token.slice(0, token.lastIndexOf("/") + 1) : [];
      const paths = [WITH_SPACES.exec(text)?.[0] ?? [], token.replace(/(?<![./])\.+$/, ""), folder].flat();
      const readings = bases.flatMap((base) => paths.map((path) => ({ start, end: start + path.length, base, path })));
      return [{ kind: "text", readings }];
    },
  );
}

/** `file` and `folder`, which is its skill's, start at the same place. Authors write paths from either. */
export function mentionsIn(file: string, text: string, folder: string): Mention[] {
  const base = posix.dirname(file);
  const isProse = isMarkdown(file);
  const sure = isProse ? linksIn(text, base) : isScript(file, text) ? computedPathsIn(file, text) : [];
  const taken = new Set(sure.map(({ readings }) => readings[0]!.start));
  const dotted = dottedIn(text, [...new Set([base, folder])], isProse);
  return [...sure, ...dotted.filter(({ readings }) => !taken.has(readings[0]!.start))].sort(
    (a, b) => a.readings[0]!.start - b.readings[0]!.start,
  );
}

const ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".json", ".py", ".rb"];

/** The first reading that leads somewhere, and where. A script may leave out a module's ending. */
export function follow({ readings }: Mention, file: string, has: (path: string) => boolean) {
  for (const reading of readings) {
    const target = targetOf(reading);
    const paths = isMarkdown(file) ? [target] : [...ENDINGS.map((end) => target + end), target.replace(/js$/, "ts")];
    const found = paths.find(has);
    if (found !== undefined) return { reading, found };
  }
}

const WAY_OUT = /\.\.[/"']|\/\.\.|skills\/|PLUGIN_ROOT|extensionPath|__file__|dirname|BASH_SOURCE|import\.meta/i;

/** A quick test that most skills fail, which then need no closer look. */
export const mayReachOut = ({ bytes }: SnapshotFile): boolean =>
  bytes.length <= LIMITS.entryBytes &&
  WAY_OUT.test(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1"));
