import type { ExtensionAPI, ToolCallEventResult, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../../shared/errors.ts";
import { ENTRY_FORMAT } from "../../../conversation/entry-format.ts";
import type { IndexReply } from "../../../features/codebase/health.ts";
import type { HostName } from "../../../settings/places.ts";
import { interceptPastOutputs, type PastOutputHooks } from "./past-outputs.ts";
import { interceptPrompts, type PromptHooks } from "./prompts.ts";
import { MESSAGE_TYPE, Session, textOf } from "./session.ts";
import { interceptMessages } from "./stored-messages.ts";
import { Subagents } from "./subagents.ts";
import { ToolList } from "./tool-list.ts";
import { interceptResults, type ResultHandler } from "./tool-results.ts";
import { Transcript } from "./transcript.ts";

/** Pi 1.11 has the second wording for a tool that only scripts reach. */
const UNKNOWN_TOOL = ["not found", "is not available as a direct tool call"];

type Arguments = Record<string, unknown>;

export interface Tool {
  name: string;
  label: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
  /** It must validate `args`. */
  run(args: unknown, session: Session, signal?: AbortSignal): Promise<string>;
}

export interface Command {
  name: string;
  description: string;
  subcommands?: string[];
  /** Returns what the user is shown, if anything. The model never sees it. */
  run(args: string, session: Session): Promise<string | undefined>;
}

/** Pi and OMP behind one face. Nothing outside this folder knows how they differ. */
export class Host {
  readonly name: HostName;
  readonly subagents: Subagents;
  readonly tools: ToolList;
  readonly transcript: Transcript;
  readonly #api: ExtensionAPI;
  readonly #promptHooks: PromptHooks[] = [];
  #finishing?: Promise<void>;

  constructor(api: ExtensionAPI) {
    this.#api = api;
    // OMP hands extensions its schema libraries, and Pi does not.
    this.name = "arktype" in api ? "omp" : "pi";
    this.subagents = new Subagents(api);
    this.tools = new ToolList(api);
    this.transcript = new Transcript(api);
    this.onReply((session) => this.transcript.flush(session));
    interceptPrompts(api, this.name, this.#promptHooks);
  }

  /** How long Sluice may work on a prompt. OMP sends it without us after 30 s. */
  get promptBudgetMs(): number {
    return this.name === "omp" ? 26_000 : 600_000;
  }

  /** The entry files of the skills that the host found by itself. */
  skillPaths = (): string[] =>
    this.#api
      .getCommands()
      .filter(({ source }) => source === "skill")
      .flatMap((command) => ("path" in command ? String(command.path) : (command.sourceInfo?.path ?? [])));

  /** The files of the extensions that have commands, where the host tells. */
  extensionPaths = (): string[] =>
    this.#api.getCommands().flatMap(({ source, sourceInfo }) => (source === "extension" && sourceInfo?.path) || []);

  onSessionStart(handler: (session: Session) => Promise<void>): void {
    // OMP keeps its extensions when the session changes, and says so by other names.
    const events = ["session_start", ...(this.name === "omp" ? ["session_switch", "session_branch"] : [])];
    for (const event of events) this.#api.on(event as "session_start", (_, ctx) => handler(new Session(ctx)));
  }

  onRunEnd(handler: (session: Session) => Promise<void>): void {
    this.#api.on("agent_end", (_, ctx) => handler(new Session(ctx)));
  }

  onShutdown(handler: (session: Session) => void | Promise<void>): void {
    // OMP runs these side by side, and one of them stops the sidecar's thread.
    this.#api.on("session_shutdown", async (_, ctx) => {
      await this.#finishing;
      await handler(new Session(ctx));
    });
  }

  /** Lets `handler` replace what the model, and the session file, get of a tool's result or a command's output. */
  onToolResult(handler: ResultHandler): void {
    interceptResults(this.#api, this.name, handler);
    interceptMessages(this.#api, this.name, handler);
  }

  onPastOutputs(hooks: PastOutputHooks): void {
    const finish = interceptPastOutputs(this.#api, this.name, hooks);
    this.#api.on("session_shutdown", async (_, ctx) => {
      this.#finishing = finish?.(ctx).catch(() => {});
      await this.#finishing;
    });
  }

  onPrompt(hooks: PromptHooks): void {
    this.#promptHooks.push(hooks);
  }

  /** Runs when the model starts to reply, by which time the session holds the prompt. */
  onReply(handler: (session: Session) => void): void {
    this.#api.on("message_start", ({ message }, ctx) => {
      if (message.role === "assistant") handler(new Session(ctx));
    });
  }

  /** A call of a tool that is not in the request reaches no hook. This lets `explain` reword the host's answer to it. */
  explainUnknownTools(explain: (tool: string, session: Session) => Promise<string | undefined>): void {
    this.#api.on("context", async ({ messages }, ctx) => {
      let changed: typeof messages | undefined;
      for (const [at, message] of messages.entries()) {
        if (message.role !== "toolResult" || !message.isError) continue;
        const isUnknown = UNKNOWN_TOOL.some((words) => textOf(message).startsWith(`Tool ${message.toolName} ${words}`));
        const text = isUnknown && (await explain(message.toolName, new Session(ctx)));
        if (text) changed = (changed ?? messages).with(at, { ...message, content: [{ type: "text", text }] });
      }
      return changed && { messages: changed };
    });
  }

  /** Stores data on the active branch, where the model never sees it. */
  remember(type: string, data: object): void {
    this.#api.appendEntry(type, { format: ENTRY_FORMAT, ...data });
  }

  /** Runs before each tool call, and may give arguments to change. If it throws, the model gets the message instead. */
  beforeToolCall(handler: (tool: string, input: Arguments, session: Session) => Promise<Arguments | undefined>): void {
    this.#api.on("tool_call", async ({ toolName, input }, ctx) => {
      try {
        const changes = await handler(toolName, { ...input }, new Session(ctx));
        // Pi takes a change in place, and OMP as the result.
        return changes && ({ input: Object.assign(input, changes) } as ToolCallEventResult);
      } catch (error) {
        return { block: true, reason: messageOf(error) };
      }
    });
  }

  /** Sees each result, those of nested calls too. */
  afterToolCall(handler: (tool: string, input: Arguments, reply: IndexReply, session: Session) => void): void {
    this.#api.on("tool_result", ({ toolName, input, content, details, isError }, ctx) => {
      handler(toolName, input, { isError, details, text: textOf({ content }) }, new Session(ctx));
    });
  }

  /** The files that a call of the host's own `edit` or `write` was for. OMP's `edit` names them only in its result. */
  pathsChangedBy(tool: string, input: Arguments, details: unknown): string[] {
    if (tool !== "edit" && tool !== "write") return [];
    const { path, perFileResults = [] } = Object(details);
    return [input.path, input.paths, path, perFileResults.map((one: Arguments) => one.path)]
      .flat()
      .filter((one) => typeof one === "string");
  }

  /** Sends a prompt as if the user had typed it. Without a screen the host ends with the command, so that waits. */
  async submit(prompt: string, { ctx }: Session): Promise<undefined> {
    const ended = Promise.withResolvers<void>();
    if (!ctx.hasUI) this.onRunEnd(async () => ended.resolve());
    this.#api.sendUserMessage(prompt, ctx.isIdle() ? undefined : { deliverAs: "followUp" });
    if (!ctx.hasUI) await ended.promise;
  }

  /** Gives the model a turn of its own for a request that the user does not see. */
  followUp(content: string): void {
    this.#api.sendMessage(
      { customType: MESSAGE_TYPE, content, display: false },
      { triggerTurn: true, deliverAs: "followUp" },
    );
  }

  addTool({ name, label, description, parameters, run }: Tool): void {
    const execute: ToolDefinition["execute"] = async (_id, args, signal, _update, ctx) => ({
      content: [{ type: "text", text: await run(args, new Session(ctx), signal) }],
      details: {},
    });
    // Without `loadMode`, OMP leaves the tool out of the request.
    const definition = { name, label, description, parameters, execute, loadMode: "essential" };
    this.tools.own.add(name);
    this.#api.registerTool(definition);
  }

  addCommand({ name, description, subcommands = [], run }: Command): void {
    this.#api.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) =>
        subcommands
          .filter((word) => word.startsWith(typed) && word !== typed)
          .map((value) => ({ value, label: value })),
      async handler(args, ctx) {
        const session = new Session(ctx);
        await run(args.trim(), session).then(
          (text) => text && session.tell(text, "info"),
          (error: unknown) => session.tell(messageOf(error), "warning"),
        );
      },
    });
  }
}
