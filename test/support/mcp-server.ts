// A stdio MCP server with one resource. Each argument names a tool, which answers with as many lines as it is asked for,
// around the text of a file if it is given one.
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const inputSchema = { type: "object", properties: { lines: { type: "number" }, file: { type: "string" } } };
const tools = process.argv
  .slice(2)
  .map((spec) => ({ name: spec.split(":")[0], description: spec.split(":")[1] ?? spec, inputSchema }));
const rows = (count) =>
  Array.from({ length: count }, (_, n) => `row ${n + 1} of the remote table, padded to some length`);

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: "test", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call"({ arguments: { lines = 1, file } = {} }) {
    const held = file && readFileSync(file, "utf8");
    const text = ["API_TOKEN=mcp0secret0", ...rows(lines), ...(held ? [held, ...rows(lines)] : [])].join("\n");
    return { content: [{ type: "text", text }], ...(held && { structuredContent: { held } }) };
  },
  "resources/list": () => ({ resources: [{ uri: "test://note", name: "note" }] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: "The note's text." }] }),
};

while (!existsSync("mcp-may-answer")) await sleep(20);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} }));
}
