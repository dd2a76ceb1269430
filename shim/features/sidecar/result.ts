export type Content = ({ type: "text"; text: string } | { type: "image"; data: string; mimeType: string })[];

export interface ToolResult {
  tool: string;
  input: unknown;
  content: Content;
  /** The text in `content`, without the host's own closing words. */
  texts: string[];
  details: unknown;
  structuredContent?: unknown;
  /** Text that was written for the model, such as a subagent's answer, and so is never captured. */
  isReport?: boolean;
  /** How a call that failed ended, such as "Command exited with code 2". */
  failure?: string;
  /** Where the host put the whole output, if it cut what is in `content`. */
  fullOutputFile?: string;
  /** The host would show only part of `texts`, even if they are within our limits. */
  isCut?: boolean;
  /** The host's files of this output, the most complete first. Nothing needs them once it is stored. */
  copies: string[];
  /** The host's files of the outputs that this one was made from. */
  others?: string[];
  /** Aborted when the user stops the run, or just before the host would go on without us. */
  signal: AbortSignal;
}

export interface Replacement extends Pick<ToolResult, "content" | "details" | "structuredContent"> {
  /** The text is new, and not the host's own with some words changed. */
  isRewritten?: boolean;
}
