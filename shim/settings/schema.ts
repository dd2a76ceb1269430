import * as z from "zod";
import { DEFAULT_LIMIT, DEFAULT_THRESHOLD } from "../../shared/ranking/decide.ts";
import { PRESET_NAMES, PRESETS } from "./sidecar-presets.ts";

const RESERVED_NAMESPACES = ["team", "local", "builtin", "host", "roots"];

const folders = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string().min(1)));

/** Variables and quoted YAML give numbers and flags as text. */
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === "string" && /^[\d.]+$/.test(value.trim()) ? Number(value) : value), schema);
const flag = z.union([z.boolean(), z.stringbool()], "Use true or false");
const positive = numeric(z.int().positive());
/** A limit that 0, or any word for "off", lifts. */
const liftable = z.preprocess(
  (value) => (/^(?:off|false|none|disabled)$/i.test(String(value)) ? 0 : value),
  numeric(z.number().min(0)),
);
const usual = PRESETS.default;

const identifier = z
  .string()
  .regex(/^[A-Za-z0-9._-]+$/, "Use letters, digits and . _ -")
  .refine((id) => !RESERVED_NAMESPACES.includes(id.toLowerCase()), `${RESERVED_NAMESPACES.join(", ")} are reserved`);

const FilesystemSource = z.object({
  id: identifier,
  type: z.literal("filesystem"),
  enabled: z.boolean().default(true),
  namespace: identifier.optional(),
  roots: folders,
});

/** Every setting, by the dotted path that it has in a file. */
export const Settings = z.object({
  skillRoots: folders.default([]).describe("Folders of skills on this machine. The first to hold a name wins."),
  sources: z.array(FilesystemSource).default([]).describe("More folders of skills, each under its own namespace."),
  "selection.enabled": flag.default(true).describe("Choose which skills the model is told about."),
  "selection.maxSkills": numeric(z.int().min(1).max(50)).default(DEFAULT_LIMIT).describe("Most new skills a prompt."),
  "selection.threshold": numeric(z.number().min(0).max(1)).default(DEFAULT_THRESHOLD).describe("Least score offered."),
  "selection.minPool": numeric(z.int().min(0)).default(25).describe("With fewer skills, all are advertised."),
  "sidecar.enabled": flag.default(true).describe("Keep oversized tool output out of the conversation."),
  "sidecar.preset": z
    .enum([...PRESET_NAMES, "custom"])
    .default("default")
    .describe("Sets the six limits at once."),
  "sidecar.captureMaxBytes": positive.default(usual["sidecar.captureMaxBytes"]).describe("Capture output over this."),
  "sidecar.captureMaxLines": positive.default(usual["sidecar.captureMaxLines"]).describe("Or over this many lines."),
  "sidecar.mcpMaxBytes": positive.default(usual["sidecar.mcpMaxBytes"]).describe("The byte limit for MCP tools."),
  "sidecar.mcpMaxLines": positive.default(usual["sidecar.mcpMaxLines"]).describe("The line limit for MCP tools."),
  "sidecar.captureReads": flag.default(false).describe("Capture what the read tool returns too."),
  "sidecar.retentionDays": liftable.default(usual["sidecar.retentionDays"]).describe("Days kept; 0 is for ever."),
  "sidecar.maxMb": liftable.default(usual["sidecar.maxMb"]).describe("Most MiB on disk; 0 is no cap."),
  "sidecar.purgeOnShutdown": flag.default(false).describe("Also apply retention and the cap when a session ends."),
  "sidecar.folder": z.string().min(1).optional().describe("Where output is stored."),
});

export type Settings = z.infer<typeof Settings>;
export type SettingKey = keyof Settings;

/** A cloned repository must not be able to move or delete what other projects have stored. */
export const MACHINE_WIDE: SettingKey[] = [
  "sidecar.preset",
  "sidecar.retentionDays",
  "sidecar.maxMb",
  "sidecar.folder",
];
