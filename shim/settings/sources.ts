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
  maxDepth: between(0, LIMITS.folderDepth),
  maxSkillBytes: positive,
  ignore: list,
};

const common = { enabled: flag.default(true), namespace: identifier.optional() };

const FilesystemSettings = z.strictObject({
  id: identifier,
  type: z.literal("filesystem"),
  ...common,
  roots: list,
  scan: z.strictObject(scan).partial().optional(),
  requireAutoload: flag.optional(),
});

const policy = (maxAge: string) =>
  z.strictObject({ maxAge: duration.prefault(maxAge), offline: flag.default(false) }).prefault({});

/** YAML makes a number of an id that has only digits, and loses some of them. */
const notionId = z.string("Put it in quotes").trim().min(1).optional();

export const RemoteSettings = z.strictObject({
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
});
export type RemoteSettings = z.infer<typeof RemoteSettings>;

export const SourceSettings = z.discriminatedUnion(
  "type",
  [FilesystemSettings, RemoteSettings],
  "Use filesystem or notion",
);
