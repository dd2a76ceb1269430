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

/** Every setting, by the dotted path that it has in a file. */
export const Settings = z.object({
  skillRoots: list.default([]).describe("Folders of skills on this machine. The first to hold a name wins."),
  sources: z
    .array(SourceSettings)
    .default([])
    .describe("More folders, or Notion databases, each under its own namespace."),
  discoveryCatalogs: list.default([]).describe("YAML or JSON files that define Routers."),
  ruleRoots: list.default([]).describe("Folders of keyword rules, besides ~/.sluice/rules."),
  "scan.maxDepth": scan.maxDepth,
  "scan.maxSkillBytes": scan.maxSkillBytes,
  "scan.ignore": scan.ignore,

  "usage.enabled": flag
    .default(true)
    .describe("Tell the team's Worker how often each skill is used.")
    .meta({ title: "Usage counts" }),

  "activation.requireAutoload": flag
    .default(true)
    .describe("Rules and phrases load only skills with autoload.enabled."),
  "activation.timeoutMs": between(1, 25_000).default(20_000).describe("How long a prompt waits for what it names."),
  "activation.pathMode": choice(["absolute", "home-relative", "basename", "hash"])
    .default("absolute")
    .describe("How paths are shown to the model and in the log."),
  "activation.logFile": z
    .string()
    .min(1)
    .optional()
    .describe("A file that gets a JSON line for each decision to load."),
  "activation.logPaths": flag.default(false).describe("Whether that log has paths."),

  "selection.enabled": flag.default(true).describe("Choose which skills the model is told about."),
  "selection.maxSkills": between(1, 50).default(DEFAULT_LIMIT).describe("Most new skills in one round."),
  "selection.threshold": fraction.default(LIKELY).describe("Least probability that gets a full offer."),
  "selection.minPool": between(0, LIMITS.candidates)
    .optional()
    .describe("With fewer skills, all are advertised. Unset, it is 25, or 8 with a model."),
  "selection.cadence": choice(["prompt", "tool-round"])
    .default("prompt")
    .describe("tool-round also adds the next best after each round of tool calls."),
  "selection.view": z.string().trim().min(1).optional().describe("The team View to advertise from, or all."),
  "selection.alwaysAllowed": list.default([]).describe("Skills that are always advertised."),

  "tools.enabled": flag.default(false).describe("Give the model only the outside tools that the task needs."),
  "tools.mode": choice(["tools", "mcp"])
    .default("tools")
    .describe("Pick single tools, or whole servers and extensions."),
  "tools.maxAdded": between(1, LIMITS.candidates).default(8).describe("Most new tools or groups in one round."),
  "tools.threshold": fraction.default(0.2).describe("Least score from the ranker that enables one."),
  "tools.minCandidates": between(0, LIMITS.candidates).default(0).describe("With fewer, all are enabled."),
  "tools.cadence": choice(["initial", "prompt", "tool-round"])
    .default("prompt")
    .describe("Pick for the first prompt, for each, or between tool calls too."),
  "tools.alwaysAllowedTools": list.default([]).describe("Tools that are always enabled."),
  "tools.alwaysAllowedMcpServers": list.default([]).describe("Servers and extensions whose tools are always enabled."),
  "tools.allowSubagentInheritedTools": flag
    .default(false)
    .describe("In a pi-subagent-manager child, enable the tools bridged from its parent."),

  "decision.model": modelName
    .default("none")
    .describe("Scores the ranker's shortlist. It is sent the start of each prompt."),
  "decision.threshold": fraction.default(DEFAULT_THRESHOLD).describe("Least score from the model; 0.5 is related."),
  "decision.failMode": choice(FAIL_MODES)
    .default("ranker")
    .describe("When the model fails: take the ranker's picks, none, or all."),
  "decision.timeoutMs": between(1, 300_000).default(SCORING_DEFAULTS.timeoutMs).describe("Deadline for a whole round."),
  "decision.shortlist": between(1, LIMITS.candidates)
    .default(DEFAULT_SHORTLIST)
    .describe("How many of the ranker's best the model scores."),
  "decision.chunkSize": between(1, 50).default(SCORING_DEFAULTS.chunkSize).describe("Most candidates in one call."),
  "decision.concurrency": between(0, 32)
    .default(SCORING_DEFAULTS.concurrency)
    .describe("Most calls at once; 0 is all."),
  "decision.maxPromptChars": between(1, SCORING_DEFAULTS.maxPromptChars)
    .default(SCORING_DEFAULTS.maxPromptChars)
    .describe("How much of a prompt is sent."),
  "decision.maxDescriptionChars": between(1, SCORING_DEFAULTS.maxDescriptionChars)
    .default(SCORING_DEFAULTS.maxDescriptionChars)
    .describe("How much of each description is sent."),
  "decision.baseUrl": serviceUrl.optional().describe("A gateway to call in place of the provider."),

  "sidecar.enabled": flag.default(true).describe("Keep oversized tool output out of the conversation."),
  "sidecar.preset": choice([...PRESET_NAMES, "custom"])
    .default("default")
    .describe("Sets the six limits at once."),
  "sidecar.captureMaxBytes": positive.default(usual["sidecar.captureMaxBytes"]).describe("Capture output over this."),
  "sidecar.captureMaxLines": positive.default(usual["sidecar.captureMaxLines"]).describe("Or over this many lines."),
  "sidecar.mcpMaxBytes": positive.default(usual["sidecar.mcpMaxBytes"]).describe("The byte limit for MCP tools."),
  "sidecar.mcpMaxLines": positive.default(usual["sidecar.mcpMaxLines"]).describe("The line limit for MCP tools."),
  "sidecar.captureReads": flag.default(false).describe("Capture what the read tool returns too."),
  "sidecar.ageOut": flag.default(false).describe("Send pointers in place of older tool results."),
  "sidecar.retentionDays": liftable.default(usual["sidecar.retentionDays"]).describe("Days kept; 0 is for ever."),
  "sidecar.maxMb": liftable.default(usual["sidecar.maxMb"]).describe("Most MiB on disk; 0 is no cap."),
  "sidecar.purgeOnShutdown": flag.default(false).describe("Also apply retention and the cap when a session ends."),
  "sidecar.folder": z.string().min(1).optional().describe("Where output is stored."),

  "gather.enabled": flag.default(true).describe("Use outside context sources that are installed."),
  "gather.sources": z.array(GatherSettings).default([]).describe("Your own sources, and changes to the presets."),
  "gather.suggest": flag.default(true).describe("Tell the model when a prompt seems to need a source."),
  "gather.threshold": fraction.default(0.6).describe("Least confidence in that."),
  "gather.auto": list.default([]).describe("Sources that are then sent the prompt without asking."),

  "codebase.mode": choice(["enforce", "warn", "off"])
    .default("enforce")
    .describe("Block, hint at or ignore calls that go around the index."),
  "codebase.worktreeMode": choice(["off", "inherit"])
    .default("off")
    .describe("Whether that mode holds in a linked git worktree."),
  "codebase.autoIndex": flag.default(false).describe("Index in the background when a session starts."),
  "codebase.autoIndexAfterWrite": flag.default(false).describe("And after a run that changed files."),
  "codebase.autoIndexViaTurn": flag.default(false).describe("Ask the model to index, in a turn of its own."),
  "codebase.indexBin": z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("The dist/cli.js of opencode-codebase-index.")
    .meta({ title: "Index CLI" }),
  "codebase.indexTimeoutMs": between(1, 2 ** 31 - 1)
    .default(900_000)
    .describe("When background indexing is given up on."),
});

export type Settings = z.infer<typeof Settings>;
export type SettingKey = keyof Settings;

export const KEYS = Settings.keyof().options;

/** The global and the project's list both hold, each for the items of its own scope. */
export const ALLOW_LISTS = [
  "selection.alwaysAllowed",
  "tools.alwaysAllowedTools",
  "tools.alwaysAllowedMcpServers",
] as const;
export type AllowListKey = (typeof ALLOW_LISTS)[number];
