import { fillPrompt, PROMPTS } from "../../../features/codebase/prompts.ts";
import { lazily } from "../../../lib/lazily.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { SettingsScreen } from "../settings-screen/start.ts";

const WORKFLOW_SKILL = "indexed-codebase-workflow";
const NO_TOOLS = "The index tools are unavailable. Install opencode-codebase-index 0.38.2 or later.";

const loadCommand = lazily(() => import("./cbrouter.ts"));

/** Joins index-first routing to the host. Until there are index tools or a setting for it, it is only these commands. */
export function addCodebase(runtime: Runtime, screen: SettingsScreen): void {
  const { host, workspaceOf } = runtime;
  // Releases that are too old have the other tools, and not this one.
  const hasTools = () => host.tools.active().some((name) => /(?:^|_)codebase_context$/.test(name));
  const startWatch = lazily(async () => new (await import("../index-watch.ts")).IndexWatch(runtime, hasTools));

  async function watchIfInUse(session: Session) {
    const isConfigured = Object.keys((await workspaceOf(session)).settings.origins).some((key) =>
      key.startsWith("codebase."),
    );
    return isConfigured || hasTools() ? startWatch() : undefined;
  }
  host.onSessionStart(async (session) => (await watchIfInUse(session))?.onSessionStart(session));
  host.onPrompt({
    prepare: (_, session) =>
      watchIfInUse(session)
        .then((watch) => watch?.sync(session))
        .then(() => undefined),
  });

  screen.addHints(async (session) => ({
    "codebase.mode": { status: async () => (await startWatch()).describe(await workspaceOf(session)) },
  }));

  const command = async (args: string, session: Session) =>
    (await loadCommand()).runCommand(args, session, runtime, await startWatch(), screen);
  const subcommands = ["off", "on", "toggle", "warn", "enforce", "status", "reset", "local", "global", "settings"];
  host.addCommand({
    name: "cbrouter",
    description: "Set how firmly code discovery is sent to the index",
    subcommands,
    run: command,
  });
  host.addCommand({
    name: "cbrouter-settings",
    description: "Open the settings of index-first routing",
    subcommands: ["global", "local"],
    run: (args, session) => command(`settings ${args}`, session),
  });

  for (const [name, [description, request]] of Object.entries(PROMPTS)) {
    host.addCommand({
      name,
      description,
      subcommands: [],
      async run(args, session) {
        const prompt = fillPrompt(request, args);
        if (!hasTools()) return NO_TOOLS;
        return prompt ? host.submit(prompt, session) : `Usage: /${name} WORDS`;
      },
    });
  }
  host.addCommand({
    name: `skill:${WORKFLOW_SKILL}`,
    description: "How to work in an indexed codebase",
    subcommands: [],
    run: (args, session) => host.submit(`$${WORKFLOW_SKILL}@builtin ${args}`, session),
  });
}
