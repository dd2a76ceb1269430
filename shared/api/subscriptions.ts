import * as z from "zod";
import { RecordName } from "../records/names.ts";

export const Subscription = z
  .object({
    name: RecordName,
    type: z.enum(["git", "source"]),
    location: z.string().max(2000).describe("A repository's URL without credentials, or a source's id."),
    database: z.string().max(200).optional().describe("The Notion database, for a machine that lacks that source."),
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

export const SubscriptionList = z
  .object({ subscriptions: z.array(Subscription.extend({ syncedAt: z.iso.datetime(), records: z.int() })) })
  .meta({ id: "Subscriptions" });
export type SubscriptionList = z.infer<typeof SubscriptionList>;

export const MirroredList = z
  .object({ records: z.array(Origin.extend({ name: RecordName, number: z.int().describe("The record's version.") })) })
  .meta({ id: "MirroredRecords" });
export type MirroredList = z.infer<typeof MirroredList>;
