// OpenCode's stored messages, and the entries that we keep in their parts' metadata.
import * as z from "zod";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";

export const Fields = z.record(z.string(), z.unknown());
export type Fields = z.infer<typeof Fields>;

const ToolState = z.object({
  status: z.string(),
  input: Fields,
  output: z.string().optional(),
  error: z.string().optional(),
  metadata: Fields.optional(),
  /** `compacted` is when it was pruned. */
  time: z.object({ start: z.number().optional(), compacted: z.number().optional() }).optional(),
});

export const Part = z.object({
  id: z.string(),
  sessionID: z.string(),
  messageID: z.string(),
  type: z.string(),
  text: z.string().optional(),
  synthetic: z.boolean().optional(),
  ignored: z.boolean().optional(),
  metadata: Fields.optional(),
  tool: z.string().optional(),
  callID: z.string().optional(),
  state: ToolState.optional(),
  /** Of a compaction: the first message that it kept. */
  tail_start_id: z.string().optional(),
});
export type Part = z.infer<typeof Part>;
export type ToolPart = Part & { tool: string; callID: string; state: z.infer<typeof ToolState> };

export const Info = z.object({
  id: z.string(),
  sessionID: z.string(),
  role: z.string(),
  time: z.object({ created: z.number() }),
  agent: z.string().optional(),
  parentID: z.string().optional(),
  summary: z.unknown().optional(),
  finish: z.string().optional(),
  error: z.unknown().optional(),
});

export const Message = z.object({ info: Info, parts: z.array(Part) });
export type Message = z.infer<typeof Message>;

/** Gives the value itself and no copy, since OpenCode takes a hook's answer from the objects that it has passed. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  schema.parse(value);
  return value as z.infer<Schema>;
}

/** What one event added. OpenCode saves, forks and undoes it with its part, and sends none of it to the model. */
const Entry = z.object({
  format: z.literal(ENTRY_FORMAT),
  /** Only on a tool's part, which has no place for a text that follows its result. */
  text: z.string().optional(),
  marker: z.unknown().optional(),
  putAway: z.array(z.unknown()).optional(),
});
export type Entry = z.infer<typeof Entry>;

export const ENTRIES_KEY = "sluice";

export function entriesIn({ state, metadata }: Part): Entry[] {
  const stored = (state ? state.metadata : metadata)?.[ENTRIES_KEY];
  return Array.isArray(stored) ? stored.flatMap((one) => Entry.safeParse(one).data ?? []) : [];
}

export const isToolPart = (part: Part): part is ToolPart => part.type === "tool" && part.state !== undefined;

export const toolPartsOf = (messages: Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter(isToolPart));

/** What the user, or a subagent's parent, wrote. Attached files and the end of background work are synthetic. */
export const promptOf = ({ info, parts }: Message): string =>
  parts
    .filter(({ type, synthetic, ignored }) => info.role === "user" && type === "text" && !synthetic && !ignored)
    .map(({ text }) => text)
    .join("\n");

/** The texts that follow an assistant's message and its results. */
export const additionsTo = ({ parts }: Message): string[] => parts.flatMap(entriesIn).flatMap(({ text }) => text ?? []);

export const textsOf = (message: Message): string[] =>
  message.info.role === "user"
    ? message.parts.flatMap(({ text, ignored }) => (text && !ignored ? text : []))
    : additionsTo(message);

export const isSummary = ({ info }: Message): boolean => info.summary === true && Boolean(info.finish) && !info.error;

/** Whether the model wrote it. The user's own `!command` is stored as an assistant's message too. */
export const isReply = ({ parts }: Message): boolean => parts.some(({ type }) => type === "step-start");

/** The messages that the last compaction has left. */
export function inView(messages: Message[]): Message[] {
  const asked = messages.findLast(isSummary)?.info.parentID;
  const compaction = messages.find(({ info }) => info.id === asked);
  const first = compaction?.parts.find(({ type }) => type === "compaction")?.tail_start_id ?? asked;
  return messages.slice(
    Math.max(
      0,
      messages.findIndex(({ info }) => info.id === first),
    ),
  );
}

/** A part that the model gets and the user is not shown. OpenCode orders parts by their ids, and this one is last. */
export function hiddenPart({ info, parts }: Message, text: string, entries: Entry[] = []): Part {
  const id = `${parts
    .map((part) => part.id)
    .sort()
    .at(-1)}s`;
  const metadata = { [ENTRIES_KEY]: entries };
  return { id, sessionID: info.sessionID, messageID: info.id, type: "text", synthetic: true, text, metadata };
}

/** Adds an entry to the end of a message, and gives the part that has it. A reply that called no tool takes none. */
export function append(message: Message, { text, ...entry }: Entry): Part | undefined {
  if (message.info.role === "user") {
    const part = hiddenPart(message, text ?? "", [entry]);
    message.parts.push(part);
    return part;
  }
  const part = message.parts.findLast(isToolPart);
  if (part) part.state.metadata = { ...part.state.metadata, [ENTRIES_KEY]: [...entriesIn(part), { text, ...entry }] };
  return part;
}

/** Puts the texts that were appended to tools' parts into a request, each as a user's message after its results. */
export function showAdditions(request: Message[]): void {
  for (const [at, message] of [...request.entries()].reverse()) {
    const text = message.info.role === "assistant" && additionsTo(message).join("\n\n");
    if (!text) continue;
    const { id, sessionID, time } = message.info;
    const info = { id: `${id}s`, sessionID, time, role: "user" };
    request.splice(at + 1, 0, { info, parts: [hiddenPart({ ...message, info }, text)] });
  }
}
