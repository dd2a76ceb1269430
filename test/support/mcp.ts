import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { supportFile } from "./files.ts";

/** The file that connects either host to test servers, given each one's tools as `name` or `name:description`. */
export function mcpConfig(servers, more = { exposure: "direct" }) {
  const launch = (tools) => ({ command: process.execPath, args: [supportFile("mcp-server.ts"), ...tools], ...more });
  const mcpServers = Object.fromEntries(Object.entries(servers).map(([name, tools]) => [name, launch(tools)]));
  return { "agent/mcp.json": { mcpServers } };
}

/** Lets the servers answer, and waits for their tools. OMP loses a server that connects in the middle of its start. */
export async function connectMcp(session, toolCount) {
  fs.writeFileSync(path.join(session.root, "project/mcp-may-answer"), "");
  const count = async () => (await session.command("/all-tools")).match(/mcp__/g)?.length;
  await expect.poll(count).toBe(toolCount);
}
