// `sluice mcp`: our tools over stdio, for the agents that run the hook.
import { isDeepStrictEqual } from "node:util";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { messageOf } from "../../../shared/errors.ts";
import { keptCurrent, type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import { readManifest } from "../../lib/package.ts";
import { Memory } from "../../pipeline/memory.ts";
import { type ModelTool, SCOPED_TOOLS, SKILL_READ } from "../../pipeline/model-tools.ts";
import { plan } from "../../pipeline/plan.ts";
import { PLAIN_AGENT } from "../../pipeline/types.ts";
import { homeOf } from "../../settings/places.ts";
import { takeCall } from "./calls.ts";
import { MCP_SERVER } from "./registration.ts";
import { HookSession } from "./session.ts";

async function answer(tool: ModelTool, input: unknown, workspace: Workspace, memory: Memory, signal: AbortSignal) {
  const { invocation, catalog } = workspace;
  const call = takeCall(
    homeOf(invocation),
    invocation.cwd,
    (one) => one.tool === tool.name && isDeepStrictEqual(tool.input.safeParse(one.input).data, input),
  );
  const session = new HookSession(call ?? { session: "" }, workspace, memory);
  if (tool.name.startsWith("skill_")) await catalog.prepare();
  if (tool === SKILL_READ) {
    const event = { type: "tool-call", tool: tool.name, input: Object(input) } as const;
    session.add(event, await plan(event, session, PLAIN_AGENT));
    if (call) session.save();
  }
  // A fork holds the receipts of a parent that no event has named.
  if (session.last("isFork")) session.id = "";
  return tool.run(input as never, session, signal);
}

export async function main(): Promise<void> {
  const lifetime = new AbortController();
  const memory = new Memory(lifetime.signal);
  const opener = keptCurrent(workspaceOpener(lifetime.signal));
  const open = () => opener({ env: process.env, cwd: process.cwd(), agent: "mcp", trustsProject: true });
  const hasSidecar = (await open()).settings.values["sidecar.enabled"];
  process.stdin.on("close", () => lifetime.abort());

  serveStdio(() => {
    // The list never changes, so a client need hold no stream open for news of it.
    const capabilities = { tools: { listChanged: false } };
    const server = new McpServer({ name: MCP_SERVER, version: readManifest().version }, { capabilities });
    for (const tool of SCOPED_TOOLS.filter(({ name }) => hasSidecar || !name.startsWith("context_"))) {
      const { name, label: title, description, input: inputSchema, isReadOnly } = tool;
      const annotations = { readOnlyHint: isReadOnly, openWorldHint: false };
      server.registerTool(name, { title, description, inputSchema, annotations }, async (input, { mcpReq }) => {
        try {
          return { content: [{ type: "text", text: await answer(tool, input, await open(), memory, mcpReq.signal) }] };
        } catch (error) {
          return { content: [{ type: "text", text: messageOf(error) }], isError: true };
        }
      });
    }
    return server;
  });
}
