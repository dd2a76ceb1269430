import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { Ownership } from "./teams.ts";

const Patterns = z.array(z.string().min(1).max(LIMITS.globChars)).max(1000).optional();

export const Scope = z.object({
  path: z.string().max(1000).optional().describe("The one subfolder to take."),
  include: Patterns.describe("What to take although it looks internal, retired or like a fixture."),
  exclude: Patterns.describe("What to leave out: folders, globs or names."),
  prefix: z.array(RecordName).max(10_000).optional().describe("Names that take the mirror's own in front."),
});
export type Scope = z.infer<typeof Scope>;

/** As the options that would choose it. */
export const describeScope = (scope: Scope = {}): string =>
  Object.entries(scope)
    .flatMap(([option, values]) => [values ?? []].flat().map((value) => `--${option} ${value}`))
    .join(" ");

export const Subscription = z
  .object({
    name: RecordName,
    type: z.enum(["git", "source"]),
    location: z.string().max(2000).describe("A repository's URL without credentials, or a source's id."),
    database: z.string().max(200).optional().describe("The Notion database, for a machine that lacks that source."),
    scope: Scope.optional().describe("What it takes of its upstream. A mirror that has one must be sent it again."),
    ...Ownership.shape,
  })
  .meta({ id: "Subscription" });
export type Subscription = z.infer<typeof Subscription>;

export const MAX_PLUGINS = 32;

export const Origin = z.object({
  ref: z.string().max(1000).describe("The page's id, or the folder in the repository."),
  version: z.string().max(200).describe("The page's last edit, or the commit."),
  plugins: z.array(RecordName).max(MAX_PLUGINS).optional().describe("The plugins of its repository that have it."),
});
export type Origin = z.infer<typeof Origin>;

export const HomeId = z.string().max(64).describe("A hash that tells whose `~` a location starts from.");

export const StoredOrigin = Origin.extend({
  location: z.string(),
  home: HomeId.optional(),
  byHand: z.literal(true).optional().describe("It was published from a folder, and not by a mirror."),
}).describe("Where a version came from.");
export type StoredOrigin = z.infer<typeof StoredOrigin>;

export const SubscriptionList = z
  .object({ subscriptions: z.array(Subscription.extend({ syncedAt: z.iso.datetime(), records: z.int() })) })
  .meta({ id: "Subscriptions" });
export type SubscriptionList = z.infer<typeof SubscriptionList>;

export const MirroredList = z
  .object({ records: z.array(Origin.extend({ name: RecordName, number: z.int().describe("The record's version.") })) })
  .meta({ id: "MirroredRecords" });
export type MirroredList = z.infer<typeof MirroredList>;
