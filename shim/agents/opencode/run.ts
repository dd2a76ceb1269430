import type { Specifier } from "../../../shared/activation/resolver.ts";
import { EARLIER_PROMPTS } from "../../../shared/evidence/evidence.ts";
import type { Conversation, Recent } from "../../conversation/conversation.ts";
import { type History, historyOf } from "../../conversation/marker.ts";
import type { Memory } from "../../pipeline/memory.ts";
import { type Entry, entriesIn, inView, type Message, promptOf, textsOf, toolPartsOf } from "./messages.ts";
import { callOf, filesOf } from "./tool-calls.ts";

/** A session while it is busy. Each run reads the session anew, so a resume, a fork and `/undo` need nothing of ours. */
export class Run {
  readonly id: string;
  readonly memory: Memory;
  /** What its prompts have loaded, in case it is compacted. */
  readonly requested: Specifier[] = [];
  /** By call, what is to be stored with the result. */
  readonly waiting = new Map<string, Entry>();
  /** The stored results that the pipeline has left as they are, by their parts' ids. */
  readonly harmless = new Set<string>();
  /** Whether the model has called OpenCode's tool for scripts in this round. */
  isScripting = false;
  readonly #messages = new Map<string, Message>();

  constructor(id: string, memory: Memory, stored: Message[]) {
    this.id = id;
    this.memory = memory;
    this.update(stored);
  }

  /** Takes in new messages, and newer states of those that it has. */
  update(messages: Message[]): void {
    for (const message of messages) this.#messages.set(message.info.id, message);
  }

  /** Oldest first, with those that were compacted. */
  get messages(): Message[] {
    return [...this.#messages.values()].sort((a, b) => a.info.time.created - b.info.time.created);
  }

  get agent(): string | undefined {
    return this.messages.findLast(({ info }) => info.role === "user")?.info.agent;
  }

  readonly entries = (): Entry[] => this.messages.flatMap(({ parts }) => parts.flatMap(entriesIn));

  #recent(cwd: string): Recent {
    const { messages } = this;
    const calls = toolPartsOf(messages.slice(messages.findLastIndex(promptOf) + 1));
    return {
      prompts: messages.map(promptOf).filter(Boolean).slice(-EARLIER_PROMPTS),
      files: calls.flatMap(({ tool, state }) => filesOf(callOf(tool, state.input, cwd), cwd)),
    };
  }

  /** The conversation as it stands. Most events need neither its history nor its texts, and each is a walk of it all. */
  read({ workspace, notices }: Pick<Conversation, "workspace" | "notices">) {
    let history: History | undefined;
    let texts: string[] | undefined;
    const visible = () => {
      texts ??= inView(this.messages).flatMap(textsOf);
      return texts;
    };
    const markers = () => [...this.entries(), ...this.waiting.values()].map(({ marker }) => marker);
    return {
      id: this.id,
      memory: this.memory,
      workspace,
      notices,
      views: new Map(),
      get history() {
        history ??= historyOf(markers());
        return history;
      },
      visible,
      sees: (text: string) => visible().some((seen) => seen.includes(text)),
      recent: () => this.#recent(workspace.invocation.cwd),
      resultDetails: () => [...toolPartsOf(this.messages).map(({ state }) => state.metadata), ...this.entries()],
    };
  }
}
