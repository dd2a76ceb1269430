import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { clip, oneLine } from "../../../../shared/text.ts";
import { attempt } from "../../../lib/leftovers.ts";
import type { Session } from "./session.ts";

const MANAGER = "pi-subagent-manager";
/** The provenance of the tools that a child has from its parent. */
export const INHERITED_TOOLS = "<subagent-inherited-tools>";
const MESSAGE_CHARS = 1000;
const MESSAGES_REMEMBERED = 64;

/** Exactly one answer, from release 1.1.0 or later and no prerelease. */
const Capable = z.tuple([
  z.object({
    protocol: z.literal(1),
    version: z.string().regex(/^(?:1\.[1-9]\d*|(?:[2-9]|[1-9]\d+)\.\d+)\.\d+(?:\+[\w.-]+)?$/),
  }),
]);

/** What reaches a parent reaches its model, so it names no place. */
const withoutPlaces = (text: string): string =>
  text.replace(/(?<![\w.])(?:https?:\/|~|[A-Z]:)?[\\/]\S*[\\/][^\s,:;)]*/g, "(path)");

/** What Sluice knows of pi-subagent-manager, from its public events and its commands' provenance. */
export class Subagents {
  readonly #api: ExtensionAPI;
  #sent: string[] = [];

  constructor(api: ExtensionAPI) {
    this.#api = api;
  }

  /** False if a listener threw. */
  #emit = (topic: string, data: object): boolean =>
    attempt(() => this.#api.events.emit(`${MANAGER}:${topic}`, data)).length === 0;

  #probe(topic: "diagnostic" | "capabilities"): boolean {
    const answers: unknown[] = [];
    const isSent = this.#emit(`${topic}:probe`, { respond: (answer: unknown) => answers.push(answer) });
    return isSent && answers.length > 0 && Capable.safeParse(answers).success;
  }

  get hasManager(): boolean {
    const isManager = (origin = "") => origin.split(/[\\/:@#]/).some((part) => part.replace(/\.git$/, "") === MANAGER);
    return this.#api
      .getCommands()
      .some(({ sourceInfo }) => isManager(sourceInfo?.source) || isManager(sourceInfo?.path));
  }

  get isChild(): boolean {
    return this.#probe("diagnostic");
  }

  /** What a user of the manager should know, if it cannot carry a child's warnings. */
  get shortcoming(): string | undefined {
    if (!this.hasManager || this.#probe("capabilities")) return undefined;
    return `Warnings from subagents go to their stderr. To see them here, update ${MANAGER} to 1.1.0 or later.`;
  }

  /** Sends a warning to the parent of a child session. False if it is still to be shown some other way. */
  tellParent({ ctx }: Session, warning: string): boolean {
    if (ctx.hasUI || !this.isChild) return false;
    const message = clip(oneLine(withoutPlaces(warning)), MESSAGE_CHARS);
    if (this.#sent.includes(message)) return true;
    if (!this.#emit("diagnostic", { level: "warning", message, source: "sluice" })) return false;
    this.#sent = [...this.#sent, message].slice(-MESSAGES_REMEMBERED);
    return true;
  }
}
