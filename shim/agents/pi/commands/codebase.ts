import { fillPrompt, PROMPTS } from "../../../features/codebase/prompts.ts";
import { lazily } from "../../../lib/lazily.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";

const WORKFLOW_SKILL = "indexed-codebase-workflow";
const NO_TOOLS = "The index tools are unavailable. Install opencode-codebase-index 0.38.2 or later.";

const loadCommand = lazily(() => import("./cbrouter.ts"));

/** Joins index-first routing to the host. Until there are index tools or a setting for it, it is only these commands. */
export function addCodebase(runtime: Runtime): void {
  const { host, workspaceOf, indexWatch } = runtime;

  async function watchIfInUse(session: Session) {
    const { origins } = (await workspaceOf(session)).settings;
    const isConfigured = Object.keys(origins).some((key) => key.startsWith("codebase."));
    return isConfigured || host.tools.hasIndexTools ? indexWatch() : undefined;
  }
  host.onSessionStart(async (session) => (await watchIfInUse(session))?.onSessionStart(session));
  host.onPrompt({ prepare: async (_, session) => void (await (await watchIfInUse(session))?.sync(session)) });

  const command = async (args: string, session: Session) => (await loadCommand()).runCommand(args, session, runtime);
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
      async run(args, session) {
        const prompt = fillPrompt(request, args);
        if (!host.tools.hasIndexTools) return NO_TOOLS;
        return prompt ? host.submit(prompt, session) : `Usage: /${name} WORDS`;
      },
    });
  }
  host.addCommand({
    name: `skill:${WORKFLOW_SKILL}`,
    description: "How to work in an indexed codebase",
    run: (args, session) => host.submit(`$${WORKFLOW_SKILL}@builtin ${args}`, session),
  });
}
