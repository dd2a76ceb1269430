// The items of the `sources` setting.
import * as z from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { between, duration, flag, list, positive } from "./fields.ts";

const RESERVED_NAMESPACES = ["team", "local", "builtin", "host", "roots", "catalogs"];

const identifier = z
  .string()
  .regex(/^[A-Za-z0-9._-]+$/, "Use letters, digits and . _ -")
  .refine((id) => !RESERVED_NAMESPACES.includes(id.toLowerCase()), `${RESERVED_NAMESPACES.join(", ")} are reserved`);

export const scan = {
  maxDepth: between(0, LIMITS.folderDepth).optional().describe("How many folders deep skills are looked for."),
  maxSkillBytes: positive.optional().describe("A larger SKILL.md is left out, with a warning."),
  ignore: list.optional().describe("Names of folders that are not looked in."),
};

const common = { enabled: flag.default(true), namespace: identifier.optional() };

// Few settings have a source, and every start would pay for making these.
const FilesystemSettings = z.lazy(() =>
  z.strictObject({
    id: identifier,
    type: z.literal("filesystem"),
    ...common,
    roots: list,
    scan: z.strictObject(scan).optional(),
    requireAutoload: flag.optional(),
  }),
);

const policy = (maxAge: string) =>
  z.strictObject({ maxAge: duration.prefault(maxAge), offline: flag.default(false) }).prefault({});

/** YAML makes a number of an id that has only digits, and loses some of them. */
const notionId = z.string("Put it in quotes").trim().min(1).optional();

export const RemoteSettings = z.lazy(() =>
  z.strictObject({
    id: identifier,
    type: z.literal("notion"),
    ...common,
    database: notionId,
    default_view_id: notionId,
    command: list.optional(),
    cacheDir: z.string().min(1).optional(),
    requestTimeoutMs: between(1, 600_000).default(30_000),
    discovery: policy("60s"),
    activation: policy("5m"),
  }),
);
export type RemoteSettings = z.infer<typeof RemoteSettings>;

export const SourceSettings = z.discriminatedUnion(
  "type",
  [FilesystemSettings, RemoteSettings],
  "Use filesystem or notion",
);
