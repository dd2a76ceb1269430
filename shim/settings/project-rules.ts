// What a project's files may set. Every setting is listed, so a new one does not compile until someone has decided.
import { type Ask, WAITS_FOR_CONSENT } from "./consent.ts";
import type { Layer } from "./layer.ts";
import type { Project } from "./project.ts";
import { KEYS, type SettingKey, type Settings } from "./schema.ts";

interface Context {
  project: Project;
  /** Whether the user has set the key, or has only its default. */
  isChosen: boolean;
}

/** Whether the project's value, or one item of its list, needs consent, given the user's own value. */
type Test<Value, Own = Value> = (value: Value, own: Own, context: Context) => boolean;

type Rule<Value> =
  | "free"
  | "never"
  | Test<NonNullable<Value>, Value>
  /** The items add to the user's, so that a project cannot hide those. */
  | (Value extends (infer Item)[] ? { each: Test<Item, Value> } : never);

const always = () => true;
const turnedOn: Test<boolean> = (value, own) => value && !own;
const turnedOff: Test<boolean> = (value, own) => !value && own;
const turnedOnAgainstChoice: Test<boolean> = (value, own, { isChosen }) => value && !own && isChosen;
const raised: Test<number, number | undefined> = (value, own = Infinity) => value > own;
const outside: Test<string, unknown> = (path, _, { project }) => project.isOutside(path);

const BY_SECRECY = ["absolute", "home-relative", "basename", "hash"];

const RULES: { [Key in SettingKey]-?: Rule<Settings[Key]> } = {
  skillRoots: { each: outside },
  sources: {
    each: (source, own, { project }) =>
      source.type !== "filesystem" ||
      source.roots.some((root) => project.isOutside(root)) ||
      own.some(({ id }) => id === source.id),
  },
  discoveryCatalogs: { each: outside },
  ruleRoots: { each: outside },
  "scan.maxDepth": raised,
  "scan.maxSkillBytes": raised,
  "scan.ignore": (names, own = []) => own.some((name) => !names.includes(name)),

  "usage.enabled": "never",

  "activation.requireAutoload": turnedOff,
  "activation.timeoutMs": "free",
  "activation.pathMode": (mode, own) => BY_SECRECY.indexOf(mode) < BY_SECRECY.indexOf(own),
  "activation.logFile": "never",
  "activation.logPaths": turnedOn,

  "selection.enabled": turnedOn,
  "selection.maxSkills": "free",
  "selection.threshold": "free",
  "selection.minPool": "free",
  "selection.cadence": "free",
  "selection.view": "free",
  "selection.alwaysAllowed": "free",

  "tools.enabled": turnedOff,
  "tools.mode": "free",
  "tools.maxAdded": "free",
  "tools.threshold": "free",
  "tools.minCandidates": "free",
  "tools.cadence": "free",
  "tools.alwaysAllowedTools": "free",
  "tools.alwaysAllowedMcpServers": "free",
  "tools.allowSubagentInheritedTools": turnedOn,

  "decision.model": "never",
  "decision.threshold": "free",
  "decision.failMode": (mode, own, { isChosen }) => isChosen && mode !== own && mode !== "closed",
  "decision.timeoutMs": "free",
  "decision.shortlist": raised,
  "decision.chunkSize": "free",
  "decision.concurrency": "free",
  "decision.maxPromptChars": raised,
  "decision.maxDescriptionChars": raised,
  "decision.baseUrl": "never",

  "sidecar.enabled": (value, own) => value !== own,
  "sidecar.preset": "never",
  "sidecar.captureMaxBytes": raised,
  "sidecar.captureMaxLines": raised,
  "sidecar.mcpMaxBytes": raised,
  "sidecar.mcpMaxLines": raised,
  "sidecar.captureReads": turnedOff,
  "sidecar.ageOut": turnedOnAgainstChoice,
  "sidecar.retentionDays": "never",
  "sidecar.maxMb": "never",
  "sidecar.purgeOnShutdown": (value, own) => value !== own,
  "sidecar.folder": "never",

  "gather.enabled": turnedOn,
  "gather.sources": { each: always },
  "gather.suggest": "free",
  "gather.threshold": (value, own) => value < own,
  "gather.auto": "never",

  "codebase.mode": "free",
  "codebase.worktreeMode": "free",
  "codebase.autoIndex": turnedOnAgainstChoice,
  "codebase.autoIndexAfterWrite": turnedOnAgainstChoice,
  "codebase.autoIndexViaTurn": "free",
  "codebase.indexBin": always,
  "codebase.indexTimeoutMs": "free",
};

/** These would send prompts elsewhere, or write, move or delete files outside the project. */
export const MACHINE_WIDE: SettingKey[] = KEYS.filter((key) => RULES[key] === "never");

export interface UserSide {
  project: Project;
  /** The settings without the project's. */
  own: Settings;
  isChosen(key: SettingKey): boolean;
  isAllowed(ask: Ask): boolean;
}

/** Takes out of a project's values what the user has yet to allow, and says so. */
export function withholdUnallowed({ origin, folder }: Layer, given: Partial<Settings>, user: UserSide) {
  const values: Record<string, unknown> = {};
  const asks: Ask[] = [];
  for (const key of KEYS.filter((one) => given[one] !== undefined)) {
    const rule = RULES[key] as "free" | "never" | Test<unknown> | { each: Test<unknown> };
    const passes = (test: Test<unknown>, value: unknown) => {
      const context = { project: user.project, isChosen: user.isChosen(key) };
      const ask = { key, value, ...(folder && { folder }) };
      const waits = test(value, user.own[key], context) && !user.isAllowed(ask);
      if (waits) asks.push(ask);
      return !waits;
    };
    if (typeof rule === "object") {
      const items = [given[key]].flat().filter((item) => passes(rule.each, item));
      if (items.length > 0) values[key] = items;
    } else if (rule === "free" || (rule !== "never" && passes(rule, given[key]))) values[key] = given[key];
  }
  const keys = [...new Set(asks.map(({ key }) => `\`${key}\``))].join(" and ");
  const problem = `${origin}: what it gives for ${keys} reaches outside the project or weakens your own settings, ${WAITS_FOR_CONSENT}`;
  return { values: values as Partial<Settings>, asks, problems: asks.length > 0 ? [problem] : [] };
}

/** A project's lists of folders and sources, followed by the user's. */
export function joinLists(values: Partial<Settings>, own: Settings): Partial<Settings> {
  const { sources = [] } = values;
  const join = (key: "skillRoots" | "discoveryCatalogs" | "ruleRoots") => [
    ...new Set([...(values[key] ?? []), ...own[key]]),
  ];
  return {
    skillRoots: join("skillRoots"),
    discoveryCatalogs: join("discoveryCatalogs"),
    ruleRoots: join("ruleRoots"),
    sources: [...sources, ...own.sources.filter(({ id }) => !sources.some((source) => source.id === id))],
  };
}
