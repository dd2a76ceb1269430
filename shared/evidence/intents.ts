import { memoize } from "../memoize.ts";
import { CLASSES, classify } from "./classifier.ts";
import { cuesIn, PASTED } from "./cues.ts";
import { type Task, taskOfFile, taskWithId } from "./tasks.ts";

export type Origin = "prompt" | "paste" | "earlier" | "file";

/** A task that the user may be asking for, and what says so most. */
export interface Intent {
  task: Task;
  probability: number;
  origin: Origin;
}

/** Of a longer text, the start and the end are read: that is where people ask, and where tools say what failed. */
const MOST = { sentences: 12, pastedLines: 16, chars: 300 };
const LEAST_PROBABILITY = 0.03;
/** What a task's probability is multiplied by when the prompt's own words are not what shows it. */
const TRUST: Record<Origin, number> = { prompt: 1, paste: 1, earlier: 0.7, file: 0.3 };
const OLDER_SHARE = 0.3;

/** The words in a path or an address say where a thing is, and not what to do with it. */
const PLACE = /(?<![\w@~.:/?=&#%-])(?:@|[\w@~.:?=&#%-]*\/[\w@~.:?=&#%-]*\/)[\w@~.:/?=&#%-]*/g;
const SENTENCE_END = /(?<=[.!?;])\s+|[\n。！？；]/;
const CLAUSE_END = /,\s|，|\s(?:and|then|also)\s/;

const TASK_OF_CLASS = CLASSES.map(taskWithId);

const NONE = CLASSES.indexOf("none");

const ends = <T>(items: T[], most: number): T[] =>
  items.length > most ? [...items.slice(0, most / 2), ...items.slice(-most / 2)] : items;

const partsOf = (text: string, separator: RegExp, most: number): string[] =>
  ends(
    text.split(separator).filter((part) => part.trim()),
    most,
  ).map((part) => part.slice(0, MOST.chars));

/** A text as a whole, and each thing that it may ask for. */
function readingsOf(text: string): string[] {
  const words = text.replace(PLACE, "this");
  const sentences = partsOf(words, SENTENCE_END, MOST.sentences);
  const clauses = sentences.length > 2 ? [] : sentences.flatMap((one) => partsOf(one, CLAUSE_END, 4));
  return [...new Set([words.trim().slice(0, MOST.chars), ...sentences, ...clauses])];
}

/** A follow-up reads the prompts before it again. */
const classifyReading = memoize(3 * (MOST.sentences + 1), (reading: string) => classify(cuesIn(reading)));

interface Texts {
  words: string;
  pasted: string;
  /** The words of the prompts that this one follows up, if it does, the latest first. */
  earlier: string[];
  files: readonly string[];
}

/** The tasks that a prompt may be asking for, the most likely first, and the probability that it asks for none. */
export function intentsOf({ words, pasted, earlier, files }: Texts): { intents: Intent[]; none: number } {
  const own = readingsOf(words).map(classifyReading);
  const none = own[0]![NONE]!;
  const pastedLines = partsOf(pasted, /\n/, MOST.pastedLines).map((line) => [PASTED, ...cuesIn(line)]);
  const found = new Map<Task, Intent & { most: number }>();
  const add = (task: Task | undefined, origin: Origin, given: number) => {
    const probability = given * TRUST[origin];
    if (!task || probability < LEAST_PROBABILITY) return;
    const intent = found.get(task) ?? { task, probability: 0, origin, most: 0 };
    intent.probability = 1 - (1 - intent.probability) * (1 - probability);
    if (probability > intent.most) [intent.origin, intent.most] = [origin, probability];
    found.set(task, intent);
  };
  const addAll = (origin: Origin, readings: number[][], share = 1) => {
    if (readings.length === 0) return;
    for (let at = 0; at < CLASSES.length; at++) {
      let highest = 0;
      for (let one = 0; one < readings.length; one++) highest = Math.max(highest, readings[one]![at]!);
      if (highest >= LEAST_PROBABILITY) add(TASK_OF_CLASS[at], origin, highest * share);
    }
  };
  addAll("prompt", own);
  addAll("paste", pastedLines.map(classify));
  const [last, ...older] = earlier;
  if (last) addAll("earlier", [...readingsOf(last).map(classifyReading), classify(cuesIn(`${last} ${words}`))]);
  addAll("earlier", older.filter(Boolean).flatMap(readingsOf).map(classifyReading), OLDER_SHARE);
  for (const task of new Set(files.map(taskOfFile))) add(task, "file", 1);
  return { intents: [...found.values()].sort((a, b) => b.probability - a.probability), none };
}
