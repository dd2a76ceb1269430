import { LIMITS } from "../limits.ts";
import { parseTask, type QueryTerm } from "../ranking/query.ts";
import { chunksIn, termsIn } from "../ranking/terms.ts";
import { type Intent, intentsOf } from "./intents.ts";
import { splitPaste } from "./paste.ts";
import { type Project, technologiesIn, technologiesOfFile, withImplied } from "./stack.ts";
import type { Technology } from "./technologies.ts";
import { isKnownWord, repairTypos } from "./typos.ts";

/** A prompt, and what else is known when it is sent. Only the prompt is ever shown to a decision model. */
export interface Situation {
  prompt: string;
  /** The conversation's earlier prompts, oldest first. */
  earlier?: readonly string[];
  /** What the agent has read or changed since the last prompt, from the project's root. */
  touched?: readonly string[];
  project?: Project;
  /** What the absolute path of a file in the project starts with. */
  root?: string;
}

/** What a situation says of the skills that it needs, before any skill is looked at. */
export interface Evidence {
  /** The prompt, and the one that it follows up, if it does. */
  text: string;
  followsUp?: string;
  query: QueryTerm[];
  /** The terms of the user's own words. */
  terms: ReadonlySet<string>;
  intents: Intent[];
  /** The probability that the words ask for no common task. */
  none: number;
  /** The files that are named or touched. */
  files: string[];
  /** By name, how much each technology is in play, from 0 to 1. */
  technologies: ReadonlyMap<string, number>;
  /** Those that the user's own words name. */
  said: ReadonlySet<Technology>;
  /** The terms in the names of the project's dependencies. */
  dependencies: ReadonlySet<string>;
  hasProject: boolean;
  isFirst: boolean;
}

/** A prompt with no more terms than this leans on those before it. */
const FOLLOW_UP_TERMS = 5;
export const EARLIER_PROMPTS = 2;
const MAX_FILES = 20;
const GIST_WORDS = 60;
/** What a word counts for in the search, against one that the user has just typed. */
const WORTH = { pasted: 0.5, repaired: 0.8, earlier: 0.6 };

/** A stack frame in the project's own code, whose names say nothing of the fault. */
const OWN_FRAME = /^[ \t]+(?:at |File ")(?!.*(?:node_modules|site-packages|\b(?:org|io)\.)).*/gm;
/** In "add a --limit flag", neither word is what the task is about. */
const OPTION = /(?<![\w-])--[a-z][\w-]*`? (?:flag|option|switch)\b/g;
/** In "don't deploy yet, just fix it", the first clause is what not to do. */
const FORBIDDEN =
  /(?<=^|[,.;] ?|\b(?:but|and|please) )(?:don['’]?t|do not|no need to) (?!know|understand|think|see|forget|get)[^,.;\n]{0,60}/gim;
/** What follows these may be a secret made of common words. */
const AFTER_SECRET = /(?<=\b(?:pass(?:word|phrase)|secret|token|key)\b).*/gi;
const FILE_NAME = /\.[A-Za-z]\w{0,15}$|[a-z]file$|\w\/\w|^[A-Z]{7,}$/;
const MAY_HAVE_FILE = /\.[A-Za-z]|[/\\]|file|[A-Z]{7}/;
const PATH_CHARACTERS = /(?:[\p{L}\p{N}_./[\]-]|(?<=\/)\(\w+\))+/gu;
const NO_FILE = /^\/\/|^(?:node|next|nuxt|vue|react|express|three|d3)\.js$/i;

/** What looks like a path or a file's name, as in "see @src/app.tsx:12". */
const filesIn = (text: string): string[] =>
  (MAY_HAVE_FILE.test(text) ? (text.replaceAll("\\", "/").match(PATH_CHARACTERS) ?? []) : [])
    .filter((word) => word.length <= LIMITS.globChars && MAY_HAVE_FILE.test(word))
    .map((word) => word.replace(/^\.\/|\.+$/g, ""))
    .filter((word) => FILE_NAME.test(word) && !NO_FILE.test(word));

/** One query from several texts, in which a term counts as much as it does in the text that makes most of it. */
function queryOf(texts: [text: string, worth: number][]): QueryTerm[] {
  const terms = new Map<number, QueryTerm>();
  const given = texts.filter(([text]) => text);
  if (given.length === 1 && given[0]![1] === 1) return parseTask(given[0]![0]);
  for (const [text, worth] of given) {
    for (const term of parseTask(text)) {
      term.weight *= worth;
      if (term.weight > (terms.get(term.hash)?.weight ?? 0)) terms.set(term.hash, term);
    }
  }
  return [...terms.values()];
}

/** People ask before or after what they paste, so it is the middle of a very long prompt that is passed over. */
const bounded = (prompt: string): string =>
  prompt.length > LIMITS.taskChars
    ? `${prompt.slice(0, LIMITS.taskChars / 4)}\n${prompt.slice(-LIMITS.taskChars / 4)}`
    : prompt;

const ownWordsOf = (prompt: string): string => splitPaste(bounded(prompt)).words.replace(FORBIDDEN, "");

/** What may be kept on disk of a prompt for its follow-ups: only words that the phrasings have. */
export const gistOf = (prompt: string): string =>
  chunksIn(repairTypos(ownWordsOf(prompt).replace(AFTER_SECRET, "")).text)
    .filter((word) => isKnownWord(word.toLowerCase()))
    .slice(0, GIST_WORDS)
    .join(" ");

const dependencySets = new WeakMap<Project, ReadonlySet<string>>();

function dependenciesOf(project: Project): ReadonlySet<string> {
  if (!dependencySets.has(project)) dependencySets.set(project, new Set(project.dependencies));
  return dependencySets.get(project)!;
}

export function evidenceOf({ prompt, earlier = [], touched = [], project, root }: Situation): Evidence {
  const text = root ? bounded(prompt).replaceAll(root, "") : bounded(prompt);
  const { words: all, pasted } = splitPaste(text);
  const typed = all.replace(FORBIDDEN, "");
  const { text: words, repairs } = repairTypos(typed);
  const output = pasted.replace(OWN_FRAME, "");
  const terms = new Set(termsIn(`${typed} ${repairs.join(" ")}`));
  const isFollowUp = terms.size <= FOLLOW_UP_TERMS && !pasted;
  const [before = "", beforeThat = ""] = isFollowUp ? earlier.slice(-EARLIER_PROMPTS).map(ownWordsOf).reverse() : [];
  const named = filesIn(typed).slice(0, MAX_FILES);
  const recent = touched.slice(-MAX_FILES);
  const files = [...new Set([...named, ...recent, ...filesIn(pasted).slice(0, MAX_FILES)])];

  const technologies = new Map(Object.entries(project?.technologies ?? {}));
  const said = technologiesIn(words);
  const mentioned = [...said, ...technologiesIn(`${before}\n${pasted}`), ...files.flatMap(technologiesOfFile)];
  for (const { name } of mentioned.flatMap(withImplied)) technologies.set(name, 1);
  return {
    text,
    followsUp: before || undefined,
    query: queryOf([
      [typed.replace(OPTION, ""), 1],
      [repairs.join(" "), WORTH.repaired],
      [output, WORTH.pasted],
      [before, WORTH.earlier],
      [beforeThat, WORTH.earlier / 2],
    ]),
    terms,
    ...intentsOf({
      words,
      pasted: output,
      earlier: [before, beforeThat],
      files: isFollowUp ? [...named, ...recent] : named,
    }),
    files,
    technologies,
    said,
    dependencies: project ? dependenciesOf(project) : new Set(),
    hasProject: Object.keys(project?.technologies ?? {}).length > 0,
    isFirst: earlier.length === 0,
  };
}
