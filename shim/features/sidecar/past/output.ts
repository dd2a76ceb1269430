// Output that the model has been given already, and what may become of it.
import type { Settings } from "../../../settings/schema.ts";
import { REQUESTS } from "../requests.ts";
import { CallInput, isExact, opensSkill } from "../treatment.ts";

export interface PastOutput {
  /** The same after a resume and in a fork. */
  key: string;
  tool: string;
  input: unknown;
  text: string;
  isError: boolean;
  /** Its source, if the text is a receipt. */
  receipt?: string;
  /** The host's file with the whole output, if it cut the text and still has that. */
  fullFile?(): Promise<string | undefined>;
}

/** One message of a request. A reply is the model's, and so stands for one earlier request. */
export interface Message {
  kind: "prompt" | "reply" | "other";
  chars: number;
  result?: PastOutput;
}

/** `again`: the same call gives it again. `store`: only a stored copy can. `stay`: it is no output to be put away. */
export type Recovery = "again" | "store" | "stay";

const OWN_TOOLS = Object.keys(REQUESTS).map((name) => `context_${name}`);
const SKILL_TOOLS = ["skill", "skill_search"];
/** Skills however they were printed, the project's instructions, and OMP's rules and plans. */
const INSTRUCTIONS = /\b(?:[Ss][Kk][Ii][Ll][Ll]|ROUTER|PROMPT|AGENTS|CLAUDE)\.md\b|\b(?:skill|rule|local):\/\//;

export function recoveryOf({ tool, input, receipt }: PastOutput, settings: Settings): Recovery {
  const call = CallInput.parse(input);
  if (SKILL_TOOLS.includes(tool) || opensSkill(tool, call)) return "stay";
  if (OWN_TOOLS.includes(tool)) return "again";
  if (receipt || !isExact(tool, call)) return "store";
  if (tool !== "read") return "stay";
  return settings["sidecar.captureReads"] ? "store" : "again";
}

/** Errs towards yes, since the model would not know that it had lost an instruction. */
export function mayInstruct({ input }: PastOutput): boolean {
  const { path, command } = CallInput.parse(input);
  return INSTRUCTIONS.test(`${path} ${command}`);
}
