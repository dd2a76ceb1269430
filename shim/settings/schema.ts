import * as z from "zod";
import { isProvider, parseModelName } from "../../shared/deciding/backends.ts";
import { SCORING_DEFAULTS } from "../../shared/deciding/model.ts";
import { LIMITS } from "../../shared/limits.ts";
import { DEFAULT_THRESHOLD, LIKELY } from "../../shared/selection/judge.ts";
import { DEFAULT_SHORTLIST, FAIL_MODES } from "../../shared/selection/model-stage.ts";
import { DEFAULT_LIMIT } from "../../shared/selection/select.ts";
import { between, choice, flag, fraction, liftable, list, positive, serviceUrl } from "./fields.ts";
import { GatherSettings } from "./gather-sources.ts";
import { PRESET_NAMES, PRESETS } from "./sidecar-presets.ts";
import { SourceSettings, scan } from "./sources.ts";

const usual = PRESETS.default;

function isModelName(name: string): boolean {
  const { backend, model = "" } = parseModelName(name);
  return backend === "pi"
    ? /^[^/]+\/./.test(model)
    : isProvider(backend) || (/^(?:none|team)$/.test(backend) && !model);
}

const modelName = z
  .string()
  .trim()
  .refine(
    isModelName,
    "Use none, team, typesafe, openai, openrouter, one of those three with :MODEL, or pi:PROVIDER/ID",
  );

/** A schema is made only for a value to check. Most settings are never set, and every start would pay for them. */
const setting = <Value>(help: string, schema: () => z.ZodType<Value>, byDefault: NoInfer<Value>) => ({
  help,
  schema,
  byDefault,
});
const optional = <Value>(help: string, schema: () => z.ZodType<Value>) =>
  setting<Value | undefined>(help, schema, undefined);

/** Every setting, by the dotted path that it has in a file. */
const SETTINGS = {
  skillRoots: setting("Folders of skills on this machine. The first to hold a name wins.", () => list, []),
  sources: setting(
    "More folders, or Notion databases, each under its own namespace.",
    () => z.array(SourceSettings),
    [],
  ),
  discoveryCatalogs: setting("YAML or JSON files that define Routers.", () => list, []),
  ruleRoots: setting("Folders of keyword rules, besides ~/.sluice/rules.", () => list, []),
  "scan.maxDepth": optional("How many folders deep skills are looked for.", () => scan.maxDepth),
  "scan.maxSkillBytes": optional("A larger SKILL.md is left out, with a warning.", () => scan.maxSkillBytes),
  "scan.ignore": optional("Names of folders that are not looked in.", () => scan.ignore),

  "usage.enabled": setting(
    "Tell the team's Worker how often each skill is used.",
    () => flag.meta({ title: "Usage counts" }),
    true,
  ),

  "activation.requireAutoload": setting("Rules and phrases load only skills with autoload.enabled.", () => flag, true),
  "activation.timeoutMs": setting("How long a prompt waits for what it names.", () => between(1, 25_000), 20_000),
  "activation.pathMode": setting(
    "How paths are shown to the model and in the log.",
    () => choice(["absolute", "home-relative", "basename", "hash"]),
    "absolute",
  ),
  "activation.logFile": optional("A file that gets a JSON line for each decision to load.", () => z.string().min(1)),
  "activation.logPaths": setting("Whether that log has paths.", () => flag, false),

  "selection.enabled": setting("Choose which skills the model is told about.", () => flag, true),
  "selection.maxSkills": setting("Most new skills in one round.", () => between(1, 50), DEFAULT_LIMIT),
  "selection.threshold": setting("Least probability that gets a full offer.", () => fraction, LIKELY),
  "selection.minPool": optional("With fewer skills, all are advertised. Unset, it is 25, or 8 with a model.", () =>
    between(0, LIMITS.candidates),
  ),
  "selection.cadence": setting(
    "tool-round also adds the next best after each round of tool calls.",
    () => choice(["prompt", "tool-round"]),
    "prompt",
  ),
  "selection.view": optional("The team View to advertise from, or all.", () => z.string().trim().min(1)),
  "selection.alwaysAllowed": setting("Skills that are always advertised.", () => list, []),

  "tools.enabled": setting("Give the model only the outside tools that the task needs.", () => flag, false),
  "tools.mode": setting("Pick single tools, or whole servers and extensions.", () => choice(["tools", "mcp"]), "tools"),
  "tools.maxAdded": setting("Most new tools or groups in one round.", () => between(1, LIMITS.candidates), 8),
  "tools.threshold": setting("Least score from the ranker that enables one.", () => fraction, 0.2),
  "tools.minCandidates": setting("With fewer, all are enabled.", () => between(0, LIMITS.candidates), 0),
  "tools.cadence": setting(
    "Pick for the first prompt, for each, or between tool calls too.",
    () => choice(["initial", "prompt", "tool-round"]),
    "prompt",
  ),
  "tools.alwaysAllowedTools": setting("Tools that are always enabled.", () => list, []),
  "tools.alwaysAllowedMcpServers": setting("Servers and extensions whose tools are always enabled.", () => list, []),
  "tools.allowSubagentInheritedTools": setting(
    "In a pi-subagent-manager child, enable the tools bridged from its parent.",
    () => flag,
    false,
  ),

  "decision.model": setting(
    "Scores the ranker's shortlist. It is sent the start of each prompt.",
    () => modelName,
    "none",
  ),
  "decision.threshold": setting("Least score from the model; 0.5 is related.", () => fraction, DEFAULT_THRESHOLD),
  "decision.failMode": setting(
    "When the model fails: take the ranker's picks, none, or all.",
    () => choice(FAIL_MODES),
    "ranker",
  ),
  "decision.timeoutMs": setting("Deadline for a whole round.", () => between(1, 300_000), SCORING_DEFAULTS.timeoutMs),
  "decision.shortlist": setting(
    "How many of the ranker's best the model scores.",
    () => between(1, LIMITS.candidates),
    DEFAULT_SHORTLIST,
  ),
  "decision.chunkSize": setting("Most candidates in one call.", () => between(1, 50), SCORING_DEFAULTS.chunkSize),
  "decision.concurrency": setting("Most calls at once; 0 is all.", () => between(0, 32), SCORING_DEFAULTS.concurrency),
  "decision.maxPromptChars": setting(
    "How much of a prompt is sent.",
    () => between(1, SCORING_DEFAULTS.maxPromptChars),
    SCORING_DEFAULTS.maxPromptChars,
  ),
  "decision.maxDescriptionChars": setting(
    "How much of each description is sent.",
    () => between(1, SCORING_DEFAULTS.maxDescriptionChars),
    SCORING_DEFAULTS.maxDescriptionChars,
  ),
  "decision.baseUrl": optional("A gateway to call in place of the provider.", () => serviceUrl),

  "sidecar.enabled": setting("Keep oversized tool output out of the conversation.", () => flag, true),
  "sidecar.preset": setting("Sets the six limits at once.", () => choice([...PRESET_NAMES, "custom"]), "default"),
  "sidecar.captureMaxBytes": setting("Capture output over this.", () => positive, usual["sidecar.captureMaxBytes"]),
  "sidecar.captureMaxLines": setting("Or over this many lines.", () => positive, usual["sidecar.captureMaxLines"]),
  "sidecar.mcpMaxBytes": setting("The byte limit for MCP tools.", () => positive, usual["sidecar.mcpMaxBytes"]),
  "sidecar.mcpMaxLines": setting("The line limit for MCP tools.", () => positive, usual["sidecar.mcpMaxLines"]),
  "sidecar.captureReads": setting("Capture what the read tool returns too.", () => flag, false),
  "sidecar.ageOut": setting("Send pointers in place of older tool results.", () => flag, false),
  "sidecar.retentionDays": setting("Days kept; 0 is for ever.", () => liftable, usual["sidecar.retentionDays"]),
  "sidecar.maxMb": setting("Most MiB on disk; 0 is no cap.", () => liftable, usual["sidecar.maxMb"]),
  "sidecar.purgeOnShutdown": setting("Also apply retention and the cap when a session ends.", () => flag, false),
  "sidecar.folder": optional("Where output is stored.", () => z.string().min(1)),

  "gather.enabled": setting("Use outside context sources that are installed.", () => flag, true),
  "gather.sources": setting("Your own sources, and changes to the presets.", () => z.array(GatherSettings), []),
  "gather.suggest": setting("Tell the model when a prompt seems to need a source.", () => flag, true),
  "gather.threshold": setting("Least confidence in that.", () => fraction, 0.6),
  "gather.auto": setting("Sources that are then sent the prompt without asking.", () => list, []),

  "codebase.mode": setting(
    "Block, hint at or ignore calls that go around the index.",
    () => choice(["enforce", "warn", "off"]),
    "enforce",
  ),
  "codebase.worktreeMode": setting(
    "Whether that mode holds in a linked git worktree.",
    () => choice(["off", "inherit"]),
    "off",
  ),
  "codebase.autoIndex": setting("Index in the background when a session starts.", () => flag, false),
  "codebase.autoIndexAfterWrite": setting("And after a run that changed files.", () => flag, false),
  "codebase.autoIndexViaTurn": setting("Ask the model to index, in a turn of its own.", () => flag, false),
  "codebase.indexBin": optional("The dist/cli.js of opencode-codebase-index.", () =>
    z.string().trim().min(1).meta({ title: "Index CLI" }),
  ),
  "codebase.indexTimeoutMs": setting(
    "When background indexing is given up on.",
    () => between(1, 2 ** 31 - 1),
    900_000,
  ),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]["byDefault"] };

export const KEYS = Object.keys(SETTINGS) as SettingKey[];
export const DEFAULTS = Object.fromEntries(KEYS.map((key) => [key, SETTINGS[key].byDefault])) as Readonly<Settings>;

/** It also accepts `undefined`, which unsets the key. */
export function schemaOf<Key extends SettingKey>(key: Key) {
  const { help, schema } = SETTINGS[key];
  return schema().optional().describe(help) as z.ZodOptional<z.ZodType<Settings[Key]>>;
}

/** The global and the project's list both hold, each for the items of its own scope. */
export const ALLOW_LISTS = [
  "selection.alwaysAllowed",
  "tools.alwaysAllowedTools",
  "tools.alwaysAllowedMcpServers",
] as const;
export type AllowListKey = (typeof ALLOW_LISTS)[number];
