import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { HostName } from "../../../settings/places.ts";
import { Session } from "./session.ts";

type Message = Parameters<ExtensionAPI["sendMessage"]>[0];

/** Whether a script made the call, and not the model. */
export const isNested = (call: { toolCallId: string; parentToolCallId?: string }): boolean =>
  Boolean(call.parentToolCallId) || call.toolCallId.startsWith("js-");

/** Runs once for each round of tool calls. Its message joins the request that follows, and never causes one. */
export function onToolRound(
  api: ExtensionAPI,
  host: HostName,
  handler: (session: Session) => Promise<Message | undefined>,
): void {
  if (host === "pi") {
    api.on("turn_end", async ({ toolResults, outcome, context, entries }, ctx) => {
      const goesOn = toolResults.length > 0 && outcome === "completed" && context.canContinue;
      const message = goesOn && (await handler(new Session(ctx)));
      return message ? { entries: [...entries, { type: "custom_message", ...message }] } : undefined;
    });
    return;
  }

  // OMP does not wait for `turn_end`, and a message sent that late would get a turn of its own.
  let isRoundDone = false;
  api.on("context", () => {
    isRoundDone = false;
  });
  api.on("tool_result", async (event, ctx) => {
    if (isRoundDone || isNested(event)) return;
    isRoundDone = true;
    const message = await handler(new Session(ctx));
    if (message) api.sendMessage(message, { deliverAs: "aside" as "steer" });
  });
}
