import { type Feedback, FeedbackRequest, NOTE_CHARS } from "../../shared/api/feedback.ts";
import { SluiceError } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import { redact } from "../../shared/redaction/redact.ts";
import type { ApiClient } from "./client.ts";

interface Typed {
  kind: Feedback["kind"];
  name?: string;
  team?: string;
  words: string[];
}

/** Sends what was typed and nothing else. A secret in it is redacted here, so that it does not leave the machine. */
export function sendFeedback(client: ApiClient, { kind, name, team, words }: Typed): Promise<Feedback> {
  const note = redact(words.join(" ").trim());
  if (note.length > NOTE_CHARS)
    throw new SluiceError("too_large", `Nothing was sent. Keep the note to ${NOTE_CHARS} characters.`);
  const fields = { kind, note, name: name && foldName(name.replace(/@team$/, "")), team: team && foldName(team) };
  const { data } = FeedbackRequest.safeParse(fields);
  if (data) return client.sendFeedback(data);
  const fix = kind === "request" ? "Say what the skill should do, and check the team's name." : "Give a skill's name.";
  throw new SluiceError("invalid_request", `Nothing was sent. ${fix}`);
}
