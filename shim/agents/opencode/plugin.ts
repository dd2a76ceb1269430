// The plugin that OpenCode loads. Whatever goes wrong in it, OpenCode goes on, and the user is told.
import * as z from "zod";
import { messageOf } from "../../../shared/errors.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { finishesWithin, inBackground } from "../../lib/waiting.ts";
import { handInCounts, purgeIfAsked } from "../../pipeline/ending.ts";
import { adapt, RESULT_MS } from "./adapter.ts";
import { checked, Fields } from "./messages.ts";
import { withGrants } from "./permissions.ts";
import { type PluginInput, Runtime } from "./runtime.ts";
import { definitionOf, toolsFor } from "./tools.ts";

const Config = z.object({ permission: Fields.optional(), mcp: Fields.optional() });
const Event = z.object({ event: z.object({ type: z.string(), properties: z.unknown().optional() }) });

/** OpenCode has no limit of its own. Each of these is longer than the waits within the hook. */
const DEADLINE_MS = { start: 3000, hook: 20_000, result: RESULT_MS + 10_000 };

type Hook<Answer> = (input: unknown, output: unknown, signal: AbortSignal) => Promise<Answer>;

export default async function sluice(input: PluginInput) {
  const lifetime = new AbortController();
  const runtime = new Runtime(input, lifetime.signal);
  const { server, notices, memory } = runtime;
  const adapter = adapt(runtime);

  const guarded =
    <Answer>(hook: Hook<Answer>, ms = DEADLINE_MS.hook) =>
    async (given?: unknown, output?: unknown): Promise<Answer | undefined> => {
      const late = new AbortController();
      try {
        const work = hook(given, output, late.signal);
        if (await finishesWithin(work, ms)) return await work;
        late.abort();
        throw new Error(`it took more than ${ms / 1000} s`);
      } catch (error) {
        notices.once(
          `OpenCode went on without Sluice: ${clip(oneLine(messageOf(error)), 300)}. Run \`sluice doctor\`.`,
        );
      }
    };
  /** For the hooks that run once OpenCode's server answers. */
  const telling: typeof guarded = (hook, ms) => (given, output) =>
    guarded(hook, ms)(given, output).finally(() => server.tell(notices.take()));

  const workspace = await guarded(runtime.workspace, DEADLINE_MS.start)();
  runtime.tools = workspace ? toolsFor(workspace) : [];
  inBackground(lifetime.signal, async () => workspace?.catalog.prepare());

  return {
    tool: Object.fromEntries(runtime.tools.map((tool) => [tool.name, definitionOf(tool, runtime)])),
    config: guarded(async (given) => {
      const config = checked(Config, given);
      config.permission = withGrants(config.permission ?? {}, runtime.cache, runtime.tools);
      runtime.mcpServers = Object.keys(config.mcp ?? {});
    }),
    event: guarded(async (given) => {
      const { type, properties } = Event.parse(given).event;
      if (type === "session.idle") await adapter.onIdle(properties);
    }),
    "chat.message": telling(adapter.onPrompt),
    "experimental.session.compacting": telling(adapter.onCompacting),
    async "experimental.chat.messages.transform"(given: unknown, output: unknown) {
      await telling(adapter.onRequest)(given, output);
      await telling(adapter.afterRequest)(given, output);
    },
    async "tool.execute.before"(given: unknown, output: unknown) {
      const refusal = await telling(adapter.onToolCall)(given, output);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": telling(adapter.onToolResult, DEADLINE_MS.result),
    dispose: guarded(async () => {
      try {
        const current = await runtime.workspace();
        await Promise.all([handInCounts(current), memory.sidecar.stop().then(() => purgeIfAsked(current))]);
      } finally {
        lifetime.abort();
      }
    }, DEADLINE_MS.start),
  };
}
