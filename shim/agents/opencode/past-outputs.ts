// Stored results as output that may leave the model's context.
import type { PastOutput, Message as Sized } from "../../features/sidecar/past/output.ts";
import { receiptIn } from "../../features/sidecar/replacement.ts";
import { fullOutputOf } from "./full-output.ts";
import { isReply, isToolPart, type Message, promptOf, type ToolPart, textsOf, toolPartsOf } from "./messages.ts";
import { callOf } from "./tool-calls.ts";
import { sentTextOf, setSentText } from "./tool-results.ts";

/** A fork gives parts new ids, and some providers number the calls of each reply from 0. */
const keyOf = ({ callID, state }: ToolPart): string => `${callID} ${state.time?.start}`;

const isPruned = ({ state }: ToolPart): boolean => Boolean(state.time?.compacted);

function pastOutputOf(part: ToolPart, cwd: string): PastOutput {
  const { status, input: args, metadata } = part.state;
  const { tool, input } = callOf(part.tool, args, cwd);
  const isError = status === "error" || Boolean(metadata?.exit);
  const fullFile = async () => fullOutputOf(metadata);
  return { key: keyOf(part), tool, input, text: sentTextOf(part), isError, receipt: receiptIn(metadata), fullFile };
}

/** What a compaction has dropped, or OpenCode has pruned. */
export function droppedFrom(all: Message[], request: Message[], cwd: string): PastOutput[] {
  const sent = new Set(toolPartsOf(request).filter((part) => !isPruned(part)));
  return toolPartsOf(all)
    .filter((part) => !sent.has(part))
    .map((part) => pastOutputOf(part, cwd));
}

/** A reply holds its results here, and the pipeline takes each as a message. */
export const sizesOf = (request: Message[], cwd: string): Sized[] =>
  request.flatMap((message): Sized[] => {
    const added = textsOf(message).join("").length;
    if (message.info.role === "user") return [{ kind: promptOf(message) ? "prompt" : "other", chars: added }];
    const said = message.parts.map(({ text, state }) => text ?? JSON.stringify(state?.input) ?? "").join("");
    const results = message.parts.filter(isToolPart).filter((part) => !isPruned(part));
    return [
      { kind: isReply(message) ? "reply" : "other", chars: said.length + added },
      ...results
        .map((part) => pastOutputOf(part, cwd))
        .map((result): Sized => ({ kind: "other", chars: result.text.length, result })),
    ];
  });

/** Puts pointers in the place of results, on copies, so that nothing saves them. */
export function showPointers(request: Message[], pointers: Map<string, string> = new Map()): void {
  for (const [at, message] of request.entries()) {
    const parts = message.parts.map((part) => {
      const pointer = isToolPart(part) && pointers.get(keyOf(part));
      if (!pointer) return part;
      const copy = structuredClone(part) as ToolPart;
      setSentText(copy, pointer);
      return copy;
    });
    request[at] = { ...message, parts };
  }
}
