// Translates the events at which output leaves the model's context, and notes in the session what was put away.
import type { AgentEvent, Plan } from "../../pipeline/types.ts";
import type { Host } from "./host/host.ts";
import { PUT_AWAY_TYPE, type Session } from "./host/session.ts";

export function adaptPastOutputs(host: Host, handle: (event: AgentEvent, session: Session) => Promise<Plan>): void {
  async function noting(event: AgentEvent, session: Session): Promise<Plan> {
    const planned = await handle(event, session);
    if (planned.putAway?.length) host.remember(PUT_AWAY_TYPE, { putAway: planned.putAway });
    return planned;
  }

  host.onPastOutputs({
    async onDropped(outputs, session, signal) {
      const entries = session.remembered(PUT_AWAY_TYPE, "anywhere");
      return (await noting({ type: "dropped", outputs, entries, signal }, session)).summaryNote;
    },
    async onRequest(messages, session, signal) {
      const entries = () => session.remembered(PUT_AWAY_TYPE);
      return (await noting({ type: "request", messages, entries, signal }, session)).pointers;
    },
    onSummary: async (session) =>
      (await handle({ type: "summary", entries: session.remembered(PUT_AWAY_TYPE) }, session)).pointers,
  });
}
