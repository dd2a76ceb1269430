import * as z from "zod";
import { DEFAULT_LIMIT, DEFAULT_THRESHOLD } from "../../shared/ranking/decide.ts";

const RESERVED_NAMESPACES = ["team", "local", "builtin", "host", "roots"];

const folders = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string().min(1)));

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
  "selection.enabled": z.boolean().default(true).describe("Choose which skills the model is told about."),
  "selection.maxSkills": z.int().min(1).max(50).default(DEFAULT_LIMIT).describe("Most new skills for one prompt."),
  "selection.threshold": z.number().min(0).max(1).default(DEFAULT_THRESHOLD).describe("Least score that is offered."),
  "selection.minPool": z.int().min(0).default(25).describe("With fewer skills than this, all are advertised."),
});

export type Settings = z.infer<typeof Settings>;
export type SettingKey = keyof Settings;
