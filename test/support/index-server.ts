// Stands in for the companion's MCP server. It logs each call, and answers with reply.json once that exists.
import fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize")
    answer({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "fixture", version: "1" },
    });
  if (method !== "tools/call") continue;
  fs.appendFileSync("runs.log", `${JSON.stringify({ pid: process.pid, argv: process.argv.slice(2), params })}\n`);
  while (!fs.existsSync("reply.json")) await sleep(20);
  answer(JSON.parse(fs.readFileSync("reply.json", "utf8")));
}
