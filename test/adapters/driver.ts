// What the cases need of an adapter. A new agent brings one driver, and is added to the list in adapters.test.ts.

export const ABILITIES = [
  /** It has a home folder, with settings and skills of the user's own. */
  "machine",
  /** It remembers earlier prompts, and its model reads files. */
  "conversation",
  /** The agent goes on offering the skills in its own folder, beside ours. */
  "native skills",
  /** It shows the user what the conversation holds. */
  "status",
  "subagents",
  "notifications",
  "compaction",
  "forks",
] as const;
export type Ability = (typeof ABILITIES)[number];

export interface Setup {
  team: { url: string };
  /** The View that the developer has chosen. */
  view?: string;
  /** The git remote of the folder that the agent works in. */
  remote?: string;
  /** Whether the developer has chosen the team's decision model. */
  usesModel?: boolean;
  /** For `config.yml`. Needs "machine", as does `files`, which go into `~/mine`. */
  config?: object;
  files?: Record<string, string>;
  /** Files for the agent's own skills folder. Needs "native skills". */
  native?: Record<string, string>;
}

/** What one step added. */
export interface Reply {
  loaded: string[];
  offered: string[];
  /** Offered by name only. */
  named: string[];
  /** Of the offers, by name. Empty without "conversation", as `forModel` is. */
  locations: Record<string, string>;
  forModel: string;
  forUser: string;
}

export interface Conversation {
  ask(prompt: string): Promise<Reply>;
  /** The user's home folder. */
  home?: string;
  /** Has the machine check the Worker now, in place of waiting until a check is due. */
  refresh?(): Promise<unknown>;
  /** The model opens these locations, all at once, and gets these texts. */
  read?(...locations: string[]): Promise<string[]>;
  status?(): Promise<string>;
  /** What a subagent gets for this task. */
  delegate?(task: string): Promise<Reply>;
  /** Background work ends, and reports in these words. */
  notify?(words: string): Promise<Reply>;
  /** A prompt whose run is compacted under way. Gives what the model has after that. */
  askAndCompact?(prompt: string): Promise<Reply>;
  fork?(): Promise<Conversation>;
}

export interface Driver {
  /** Only the cases that need one of these are skipped. */
  cannot: Ability[];
  /** Begins a conversation, with nothing left of an earlier one's setup. */
  open(setup: Setup): Promise<Conversation>;
}

export function replyOf(forModel: string, forUser = ""): Reply {
  const offers = [...forModel.matchAll(/<skill name="([^"]+)" location="([^"]+)"/g)].map((match) => match.slice(1));
  return {
    loaded: [...forModel.matchAll(/<sluice-loaded name="([^"]+)"/g)].map(([, name]) => name),
    offered: offers.map(([name]) => name),
    named: [...forModel.matchAll(/^<also>(.*)<\/also>$/gm)].flatMap(([, names]) => names.split(", ")),
    locations: Object.fromEntries(offers),
    forModel,
    forUser,
  };
}

export interface Case {
  name: string;
  needs?: Ability[];
  /** Gets what `startTeams` gives, and `open`, which logs in to `team` unless its setup names another. */
  run(context): Promise<void>;
}
