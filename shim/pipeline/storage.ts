import type { Storage } from "../features/gather/providers.ts";
import type { Answer, Task } from "../features/sidecar/thread/protocol.ts";

/** Before each hit, and before the closing note on those that are left out. */
const HIT = /\n\n(?=ctx_\S+ \(.*\) line \d+|\[.* Search again .*\]$)/;

/** The sidecar as a source to gather from, and as a place for what does not fit. */
export const storageOver = (run: (task: Task, texts?: string[]) => Promise<Answer>): Storage => ({
  async search(query) {
    const { text } = await run({ name: "search", request: { query } });
    // What an earlier gather left there would only come back as an echo.
    return text.split(HIT).filter((hit) => /^ctx_\S+ \((?!context_gather)/.test(hit));
  },
  keep: async (text, input) =>
    (await run({ name: "capture", request: { tool: "context_gather", input, reason: "what a reply holds" } }, [text]))
      .sourceId,
});
