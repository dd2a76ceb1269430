import * as z from "zod";
import { RecordName } from "../records/names.ts";
import { markersIn } from "../redaction/redact.ts";
import { PageQuery, Version } from "./governance.ts";
import { TeamName } from "./teams.ts";

export const NOTE_CHARS = 1000;
export const FEEDBACK_PER_DAY = 20;

export const MARKS = ["helpful", "unhelpful"] as const;
export const FeedbackKind = z.enum([...MARKS, "request"]);
export const FeedbackId = z.string().regex(/^[0-9a-f]{10}$/, "Must be the 10 characters that the list shows");

const Note = z.string().trim().max(NOTE_CHARS, `Must be at most ${NOTE_CHARS} characters`);

export const FeedbackRequest = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.enum(MARKS), name: RecordName, note: Note.default("") }),
    z.object({
      kind: z.literal("request"),
      team: TeamName.optional().describe("Whose maintainers get it. Without one, admins do."),
      note: Note.min(1, "Must say what the skill should do"),
    }),
  ])
  .meta({ id: "FeedbackRequest" });
export type FeedbackRequest = z.infer<typeof FeedbackRequest>;

export const Feedback = z
  .object({
    id: FeedbackId,
    kind: FeedbackKind,
    name: RecordName.nullable(),
    version: Version.nullable().describe("The one that was live for its sender."),
    team: TeamName.nullable().describe("The record's owner, or the team that a request names."),
    note: z.string().describe("With its secrets redacted."),
    sentAt: z.iso.datetime(),
    sentBy: z.string(),
    doneAt: z.iso.datetime().nullable(),
    doneBy: z.string().nullable(),
  })
  .meta({ id: "Feedback" });
export type Feedback = z.infer<typeof Feedback>;

export const FeedbackQuery = z.object({
  name: RecordName.optional(),
  state: z.enum(["waiting", "all"]).default("waiting"),
  offset: z.coerce.number().int().nonnegative().default(0),
  limit: PageQuery.limit,
});
export type FeedbackQuery = z.infer<typeof FeedbackQuery>;

export const FeedbackList = z
  .object({ feedback: z.array(Feedback).describe("The newest first."), total: z.int() })
  .meta({ id: "FeedbackList" });
export type FeedbackList = z.infer<typeof FeedbackList>;

export const recipientsOf = ({ team }: Pick<Feedback, "team">): string =>
  team ? `the maintainers of ${team}` : "the admins";

export const describeSent = (sent: Feedback): string =>
  `Sent to ${recipientsOf(sent)}, as ${sent.sentBy}.${markersIn(sent.note).length > 0 ? " What looked like a secret was redacted." : ""}`;
