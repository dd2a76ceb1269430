// One incremental run of the codebase indexer, as an MCP server over stdio.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";
import type { Workspace } from "../../catalog/workspace.ts";
import { parseJson } from "../../lib/files.ts";
import { NODE } from "../../lib/package.ts";
import { MAX_OUTPUT_BYTES, start } from "../../lib/process.ts";
import { type Health, healthFromUpkeep } from "./health.ts";

const CLI = "npm/node_modules/opencode-codebase-index/dist/cli.js";
const [INITIALIZE, INDEX] = [1, 2];

const Reply = z.object({
  id: z.int(),
  method: z.never().optional(),
  result: z
    .object({
      isError: z.boolean().default(false),
      content: z.array(z.object({ text: z.string().default("") })).default([]),
      details: z.unknown().optional(),
      structuredContent: z.unknown().optional(),
    })
    .optional(),
});

/** The one that the settings name, or else the first in one of the agent's `folders`. Nothing is ever installed. */
export function findIndexer({ settings }: Workspace, folders: string[]): string | undefined {
  const named = settings.values["codebase.indexBin"];
  return (named ? [named] : folders.map((folder) => join(folder, CLI))).find(existsSync);
}

/** `hostName` is what the indexer calls the agent, which decides where it keeps its index. */
export async function runIndexer(
  cli: string,
  hostName: string,
  { settings, invocation: { cwd, env } }: Workspace,
  signal: AbortSignal,
): Promise<Health> {
  const timeoutMs = settings.values["codebase.indexTimeoutMs"];
  const argv = [NODE, cli, "--project", cwd, "--host", hostName];
  const { child, stop, ended } = start(argv, { cwd, env, timeoutMs, signal });
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let health: Health | undefined;
  let size = 0;
  child.stdout.on("data", ({ length }: Buffer) => {
    size += length;
    if (size > MAX_OUTPUT_BYTES) stop("overflow");
  });

  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, result } = Reply.safeParse(parseJson(line)).data ?? {};
    if (id === INITIALIZE && result) {
      send({ method: "notifications/initialized" });
      send({ id: INDEX, method: "tools/call", params: { name: "index_codebase", arguments: { force: false } } });
    } else if (id === INITIALIZE || id === INDEX) {
      const text = result?.content.map((part) => part.text).join("\n") ?? "";
      health ??= healthFromUpkeep({
        isError: result?.isError ?? true,
        text,
        details: result?.details ?? result?.structuredContent,
      });
      stop("exit");
    }
  });
  send({
    id: INITIALIZE,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "sluice", version: "1" } },
  });

  const { ending } = await ended;
  return health ?? { problem: ending === "timeout" ? "timed out" : "indexer crashed" };
}
