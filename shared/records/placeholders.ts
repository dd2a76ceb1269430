// What other agents fill into a skill's text.
import { posix } from "node:path";
import { foldName } from "./names.ts";

/** One character of a path as it stands in a text. Unicode classes would be slow to compile. */
export const PATH_CHAR = String.raw`[\w.@%+/\u00c0-\u1fff\u3040-\ud7ff-]`;

const variable = (names: string) => String.raw`\$(?:${names})\b|\$\{(?:${names})(?::?[-?][^{}\n]{0,200})?\}`;
const braced = (names: string) => String.raw`\{\{ ?(?:${names}) ?\}\}|\{(?:${names})\}`;
const AGENT_FOLDER = String.raw`\.(?:claude|agents|codex|cursor|gemini|github|opencode|pi)`;

const FORMS = {
  skill: `${variable("CLAUDE_SKILL_DIR")}|${braced("baseDir")}`,
  /** No agent fills these in. Authors use them for the skill's folder, and for other things. */
  usual: `${variable("SKILL_(?:DIR|ROOT|PATH)")}|${braced("(?:skill|SKILL)[_-]?(?:[dD]ir|[pP]ath|[rR]oot|DIR|PATH|ROOT)")}`,
  plugin: variable("CLAUDE_PLUGIN_ROOT|extensionPath"),
  /** Where another agent would have installed it, or where it is from the top of its repository. */
  installed: String.raw`(?<![\w./~-])(?:(?:(?:~|\.|${variable("HOME|CLAUDE_PROJECT_DIR")})/)?(?:${AGENT_FOLDER}/)?skills|(?:${variable("CODEX_HOME")})/skills|/mnt/skills/\w+)(?=/)`,
};
type Form = keyof typeof FORMS;

const groups = Object.entries(FORMS).map(([form, pattern]) => `(?<${form}>${pattern})`);
const FOLDER = new RegExp(
  String.raw`(?<![\\$\{])(?:${groups.join("|")})(?:(?<quote>"?)/(?<rest>${PATH_CHAR}{0,512}))?`,
  "g",
);
/** Words of which every form has one. Most texts have none, and are spared compiling the pattern above. */
const MAY_HAVE_FOLDER = /skill[_-]?(?:dir|path|root)|skills\/|baseDir|PLUGIN_ROOT|extensionPath/i;
const ARGUMENTS = /(?<!\\)\$(?:ARGUMENTS\b(?:\[(\d{1,2})\])?|\{ARGUMENTS\})/g;
/** Only at the very start, where `^` would try again at every line. */
const FRONT_MATTER = /(?<!.)\s*---[ \t]*\r?\n.*?^(?:---|\.\.\.)[ \t]*\r?$/ms;

/** A placeholder for a folder, and the path that follows it. */
export interface Placeholder {
  form: Form;
  /** Without the path. */
  text: string;
  start: number;
  end: number;
  /** What closes `"$NAME"` before the path. */
  quote: string;
  rest: string;
}

/** Where a skill is. All paths start at the same place, and have `/` between their parts. */
export interface SkillPlace {
  name: string;
  folder: string;
  /** What may be its plugin's root, the likeliest first. */
  plugins: string[];
  has(path: string): boolean;
}

/** Front matter is read by agents and never run, and a path could break its YAML. */
export const bodyStart = (text: string): number => (/^\s*---/.test(text) && FRONT_MATTER.exec(text)?.[0].length) || 0;

export function placeholdersIn(text: string): Placeholder[] {
  if (!MAY_HAVE_FOLDER.test(text)) return [];
  const from = bodyStart(text);
  const assigned = new Set(text.match(/\bskill[_-]?(?:dir|path|root)(?=[ \t]*=)/gi));
  return [...text.matchAll(FOLDER)].flatMap(({ index: start, groups = {} }) => {
    const form = (Object.keys(FORMS) as Form[]).find((one) => groups[one])!;
    const name = groups[form]!;
    if (start < from || (form === "usual" && assigned.has(/[\w-]+/.exec(name)![0].replace(/-$/, "")))) return [];
    // A full stop ends the sentence, and a last slash stays where it is.
    const rest = (groups.rest ?? "").replace(/(?<![./]|^)\.+$|\/$/, "");
    const quote = rest ? groups.quote! : "";
    return { form, text: name, start, end: start + name.length + (rest && `${quote}/${rest}`).length, quote, rest };
  });
}

/** The skill's own file or folder that a path such as `skills/NAME/run.sh` ends in. */
function ownPath(path: string, { name, folder, has }: SkillPlace): string | undefined {
  const parts = path.split("/");
  // A plugin's or a mirror's name may have been put before the author's.
  const at = parts.findIndex((part) => `-${name}`.endsWith(`-${foldName(part)}`) || part === posix.basename(folder));
  const own = posix.join(folder, ...parts.slice(at + 1));
  return at >= 0 && !parts.includes("..") && has(own) ? own : undefined;
}

/** The path that a placeholder and its rest stand for. Only an agent's own form in an entry file is taken on trust. */
export function meaningOf({ form, rest }: Placeholder, where: SkillPlace, isEntry: boolean): string | undefined {
  const { folder, plugins, has } = where;
  const own = posix.join(folder, rest);
  if (form === "skill") return isEntry || has(own) ? own : undefined;
  if (!rest) return form === "plugin" && isEntry && plugins[0] === folder ? folder : undefined;
  if (form === "plugin")
    return [...plugins.map((root) => posix.join(root, rest)), own].find(has) ?? ownPath(rest, where);
  const beside = form === "installed" && /^[^.][^/]*\/./.test(rest) && posix.join(folder, "..", rest);
  if (beside && !beside.startsWith(`${folder}/`) && has(beside)) return beside;
  const path = form === "usual" ? [own].find(has) : ownPath(rest, where);
  // A skill about writing or installing skills names these too.
  return path === folder || /(?:^|\/)skill\.md$/i.test(rest) ? undefined : path;
}

/** `spell` says how a path is to be written. A placeholder with no meaning stays as it was typed. */
export function fillFolders(text: string, where: SkillPlace, isEntry: boolean, spell: (path: string) => string) {
  let [filled, at] = ["", 0];
  for (const one of placeholdersIn(text)) {
    const path = meaningOf(one, where, isEntry);
    if (path === undefined) continue;
    filled += text.slice(at, one.start) + spell(path) + one.quote;
    at = one.end;
  }
  return filled + text.slice(at);
}

const STAND_IN = /<(?:word (\d+) of )?the request from the user>/g;

/** A file on disk serves every prompt, so it says in words what `$ARGUMENTS` stands for. */
export function describeArguments(text: string): string {
  const from = bodyStart(text);
  return text.replace(ARGUMENTS, (typed, word: string | undefined, at: number) =>
    at < from ? typed : `<${word ? `word ${Number(word) + 1} of ` : ""}the request from the user>`,
  );
}

/** Puts a request where `describeArguments` has spoken of it. Quotes keep words together, as in a shell. */
export function fillArguments(text: string, request: string): string {
  const words = [...request.matchAll(/"([^"]*)"|'([^']*)'(?!\S)|\S+/g)].map((one) => one[1] ?? one[2] ?? one[0]);
  return text.replace(STAND_IN, (standIn, word?: string) => (word ? (words[Number(word) - 1] ?? standIn) : request));
}
