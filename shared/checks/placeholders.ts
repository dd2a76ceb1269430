// The placeholders that will reach a model, or a shell, as they were typed.
import { posix } from "node:path";
import type { Finding } from "../api/checks.ts";
import { blankCode } from "../blank-code.ts";
import type { Entry } from "../records/entry.ts";
import { isMarkdown } from "../records/kinds.ts";
import { isWithin } from "../records/layout.ts";
import { isScript } from "../records/mentions.ts";
import { bodyStart, meaningOf, type Placeholder, placeholdersIn, type SkillPlace } from "../records/placeholders.ts";
import { type Fault, findingsAt } from "./text-files.ts";

/** Claude Code fills these in from its own session. */
const OF_SESSION =
  /(?<!\\)\$\{(?:CLAUDE_(?:SESSION_ID|PROJECT_DIR|PLUGIN_DATA|EFFORT)|user_config\.\w+)\}|\$CLAUDE_(?:SESSION_ID|PROJECT_DIR|PLUGIN_DATA)\b/g;
const COMMAND = /(?<=^|\s)!`(?=\S)[^`\n]{1,200}`|^```!/gm;
/** `$5` and `$1,000` are more often amounts. */
const POSITIONAL = /(?<![\\\w$])\$[0-3](?![\w%+]|[.,-]\$?\d)/g;
const FROM_ENVIRONMENT =
  /(?:\$\{?|env\.|env(?:iron)?\[["'])CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\b(?!:?[-+=]| ?\|\|| ?\?\?)/g;

const matches = (text: string, pattern: RegExp, describe: (typed: string) => string): Fault[] =>
  [...text.matchAll(pattern)].map(({ 0: typed, index: at }) => ({ at, message: describe(typed) }));

function faultOf(one: Placeholder, where: SkillPlace, isEntry: boolean): string | undefined {
  const { form, text, rest } = one;
  const path = meaningOf(one, where, isEntry);
  const typed = rest ? `${text}/${rest}` : text;
  if (path !== undefined) {
    const isMissing = !isWithin(where.folder, posix.normalize(path)) && !where.has(path);
    return isMissing ? `${typed} leaves the skill's folder, and what it names does not come along` : undefined;
  }
  if (form === "installed") {
    const isRun = text !== "skills" && /\.(?:sh|py|rb|[cm]?[jt]s)$/.test(rest);
    return isRun
      ? `${typed} is where another agent would install it, and the skill has no such file; write a relative path`
      : undefined;
  }
  if (form === "usual" && !isEntry) return undefined;
  return `${typed} is not filled in, since it names no file or folder that comes with the skill`;
}

/** Only a skill that says it takes arguments means them by `$1`, or by their names. */
function argumentFaults(text: string, { fields }: Entry): Fault[] {
  if (!("arguments" in fields || "argument-hint" in fields)) return [];
  const describe = (typed: string) =>
    `${typed} is not filled in; write $ARGUMENTS, or $ARGUMENTS[0] for its first word`;
  const names = new Set(
    [fields.arguments].flat().flatMap((one) => (typeof one === "string" ? one.split(/[\s,]+/) : [])),
  );
  return [
    ...matches(blankCode(text), POSITIONAL, describe),
    ...matches(text, /(?<!\\)\$[a-z]\w*/gi, describe).filter(({ at }) =>
      names.has(/\w+/y.exec(text.slice(at + 1, at + 99))![0]),
    ),
  ];
}

/** `entry` is given for the entry file. */
export function findUnfilled(file: string, text: string, where: SkillPlace, entry?: Entry): Finding[] {
  if (!isMarkdown(file)) {
    const describe = () => "Nothing sets this variable for a script; start from the script's own folder";
    return isScript(file, text) ? findingsAt("placeholder", file, text, matches(text, FROM_ENVIRONMENT, describe)) : [];
  }
  const faults = placeholdersIn(text).flatMap((one): Fault[] => {
    const message = faultOf(one, where, entry !== undefined);
    return message ? [{ at: one.start, message }] : [];
  });
  const from = bodyStart(text);
  const others = entry
    ? [
        ...matches(text, OF_SESSION, (typed) => `${typed} is not filled in, since only Claude Code knows it`),
        ...matches(text, COMMAND, () => "This command is not run when the skill loads; tell the model to run it"),
        ...argumentFaults(text, entry),
      ]
    : [];
  return findingsAt("placeholder", file, text, [...faults, ...others.filter(({ at }) => at >= from)]);
}
