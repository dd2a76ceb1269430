// Translates OpenCode's hooks for the pipeline, and delivers its plans. After its `signal`, a hook changes nothing.
import * as z from "zod";
import { messageOf } from "../../../shared/errors.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import { finishesWithin, inBackground } from "../../lib/waiting.ts";
import type { AgentEvent } from "../../pipeline/types.ts";
import { refusalToChange } from "./cache-guard.ts";
import {
  append,
  checked,
  ENTRIES_KEY,
  type Entry,
  Fields,
  Info,
  isReply,
  isSummary,
  isToolPart,
  Message,
  Part,
  promptOf,
  showAdditions,
} from "./messages.ts";
import { droppedFrom, showPointers, sizesOf } from "./past-outputs.ts";
import type { Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { callOf } from "./tool-calls.ts";
import { isMcpOutput, ofMcpOutput, ofOutput, ofUnseen, type Replaceable } from "./tool-results.ts";

const Prompt = z.object({ message: Info, parts: z.array(Part) });
const Request = z.object({ messages: z.array(Message) });
const Call = z.object({ tool: z.string(), sessionID: z.string(), callID: z.string() });
const Arguments = z.object({ args: Fields });
const Output = z.object({ metadata: Fields.optional() });
const InSession = z.object({ sessionID: z.string() });

/** The most that a request waits for earlier output to be stored. The rest is stored at a later one. */
const STORING_MS = 8000;
/** The most that a result waits to be stored. After that it is withheld. */
export const RESULT_MS = 60_000;
/** How much longer the pipeline may take to clear up after that. */
const CLEAR_UP_MS = 4000;

type Decided = Partial<Pick<Entry, "marker" | "putAway">> & { texts?: string[] };

function entryOf({ texts = [], marker, putAway = [] }: Decided): Entry | undefined {
  if (texts.length + putAway.length === 0 && !marker) return undefined;
  const text = texts.join("\n\n") || undefined;
  return { format: ENTRY_FORMAT, text, marker, putAway: putAway.length > 0 ? putAway : undefined };
}

export function adapt(runtime: Runtime) {
  const { server, cwd, memory } = runtime;
  /** Whether the next messages are those to summarize. OpenCode passes them straight after it tells of a compaction. */
  const summarizing = new Set<string>();

  /** What fails to be saved is still sent this time. */
  const save = (part: Part) =>
    server.save(part).catch((error: unknown) => {
      runtime.notices.once(
        `OpenCode did not save an addition to the session, so it may be repeated. ${messageOf(error)}`,
      );
    });

  /** Says whether the result was changed. It neither throws nor hangs, which would let the original through, keys and all. */
  async function treat({ result: given, replace }: Replaceable, session: string, ms: number): Promise<boolean> {
    const result = { ...given, signal: AbortSignal.timeout(ms) };
    const planning = runtime
      .runOf(session)
      .then((run) => runtime.handle({ type: "tool-result", result }, run, memory.lifetime));
    const isPlanned = await finishesWithin(planning, ms + CLEAR_UP_MS).catch(() => false);
    const output = isPlanned ? (await planning).output : await memory.sidecar.replace(result);
    if (output) replace(output);
    return output !== undefined;
  }

  async function treatUnseen(messages: Message[], harmless = new Set<string>()): Promise<void> {
    const treating = messages.flatMap((message) =>
      message.parts.filter(isToolPart).map(async (part) => {
        if (harmless.has(part.id) || !["completed", "error"].includes(part.state.status)) return;
        const isUsers = part.tool === "bash" && !isReply(message);
        const unseen = ofUnseen(callOf(part.tool, part.state.input, cwd), part, isUsers, runtime.mcpServers);
        if (unseen && (await treat(unseen, part.sessionID, STORING_MS))) await save(part);
        else harmless.add(part.id);
      }),
    );
    await Promise.all(treating);
  }

  async function onPrompt(_: unknown, output: unknown, signal: AbortSignal) {
    const { message: info, parts } = checked(Prompt, output);
    const [message, run] = [{ info, parts }, await runtime.runOf(info.sessionID)];
    // The request for a title is made from the stored messages, and passes no hook.
    if (!run.messages.some(isReply)) await treatUnseen(run.messages);
    const text = promptOf(message);
    if (!text) return;
    const { texts: opening } = await runtime.handle({ type: "start" }, run, signal, info.agent);
    const { sees } = await runtime.conversationOf(run);
    const { texts, marker } = await runtime.handle({ type: "prompt", text }, run, signal, info.agent);
    const entry = entryOf({ texts: [...opening.filter((one) => !sees(one)), ...texts], marker });
    if (entry) append(message, entry);
    run.update([message]);
  }

  /** Adds to the request's last message, and saves that, so that later requests start with the same bytes. */
  async function addTo(request: Message[], run: Run, signal: AbortSignal): Promise<Map<string, string> | undefined> {
    const last = request.at(-1)!;
    const handle = (event: AgentEvent) => runtime.handle(event, run, signal);
    async function add(decided: Decided) {
      const entry = entryOf(decided);
      const part = entry && append(last, entry);
      if (part) await save(part);
    }
    const storing = AbortSignal.timeout(STORING_MS);
    const reply = run.messages.findLast((one) => isSummary(one) || isReply(one));
    const isCompacted = reply !== undefined && isSummary(reply);

    if (isCompacted) await add(await handle({ type: "compaction", requested: run.requested }));
    else if (!promptOf(last)) await add(await handle({ type: "tool-round" }));
    // OpenCode prunes between runs.
    const outputs = isCompacted || promptOf(last) ? droppedFrom(run.messages, request, cwd) : [];
    if (outputs.length > 0) {
      const { putAway, summaryNote } = await handle({
        type: "dropped",
        outputs,
        entries: run.entries(),
        signal: storing,
      });
      await add({ putAway, texts: isCompacted && summaryNote ? [summaryNote] : [] });
    }
    const aged = await handle({
      type: "request",
      messages: () => sizesOf(request, cwd),
      entries: run.entries,
      signal: storing,
    });
    await add(aged);
    return aged.pointers;
  }

  async function onRequest(_: unknown, output: unknown, signal: AbortSignal) {
    const { messages } = checked(Request, output);
    const session = messages[0]?.info.sessionID;
    if (!session) return summarizing.clear();
    const isForSummary = summarizing.delete(session);
    await treatUnseen(messages, (await runtime.runOf(session).catch(() => undefined))?.harmless);
    const run = await runtime.runOf(session);
    run.update(messages);
    run.isScripting = false;
    const pointers = isForSummary
      ? (await runtime.handle({ type: "summary", entries: run.entries() }, run, signal)).pointers
      : await addTo(messages, run, signal);
    showPointers(messages, pointers);
  }

  /** Gives the reason if the call is refused. */
  async function onToolCall(input: unknown, output: unknown, signal: AbortSignal): Promise<string | undefined> {
    const { tool, sessionID, callID } = Call.parse(input);
    const { args } = checked(Arguments, output);
    const call = callOf(tool, args, cwd);
    const refusal = refusalToChange(runtime.cache, call, cwd);
    if (refusal) return refusal;
    const run = await runtime.runOf(sessionID);
    run.isScripting ||= tool === "execute";
    const planned = await runtime.handle(call, run, signal);
    const entry = entryOf({ marker: planned.marker });
    if (entry) run.waiting.set(callID, entry);
    if (tool === "read" && planned.input) args.filePath = planned.input.path;
    return planned.refusal;
  }

  async function onToolResult(input: unknown, output: unknown) {
    const { tool, sessionID, callID, args } = Call.extend(Arguments.shape).parse(input);
    // A command's subagent that has failed gives none.
    if (!output) return;
    const call = callOf(tool, args, cwd);
    const run = await runtime.runOf(sessionID).catch(() => undefined);
    // A script that called the tool needs its data. What the script then returns is judged like any result.
    if (run?.isScripting && isMcpOutput(output)) return;
    const given = isMcpOutput(output) ? ofMcpOutput(call, output, runtime.mcpServers) : ofOutput(call, output);
    await treat(given, sessionID, RESULT_MS);
    const [stored, entry] = [checked(Output, output), run?.waiting.get(callID)];
    if (entry) stored.metadata = { ...stored.metadata, [ENTRIES_KEY]: [entry] };
  }

  async function onIdle(properties: unknown) {
    const { sessionID } = InSession.parse(properties);
    summarizing.delete(sessionID);
    const run = await runtime.endRun(sessionID);
    if (!run) return;
    const review = () => runtime.handle({ type: "run-end" }, run, memory.lifetime);
    await review();
    const { workspace, history } = await runtime.conversationOf(run);
    // The model may finish before the catalog check does.
    if (history.loaded.size + history.read.length > 0)
      inBackground(memory.lifetime, () => workspace.catalog.check("lookup").then(review));
  }

  return {
    onPrompt,
    onRequest,
    onToolCall,
    onToolResult,
    onIdle,
    onCompacting: async (input: unknown) => void summarizing.add(InSession.parse(input).sessionID),
    /** Apart from `onRequest`, so that earlier additions are sent even if that fails. */
    afterRequest: async (_: unknown, output: unknown) => showAdditions((output as z.infer<typeof Request>).messages),
  };
}
