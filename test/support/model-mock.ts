import { once } from "node:events";
import { createServer } from "node:http";

/** All text of one recorded message, or of a whole request body. */
export const textOf = (x) =>
  x.messages
    ? x.messages.map(textOf).join("\n")
    : Array.isArray(x.content)
      ? x.content.map((part) => part.text ?? "").join("\n")
      : (x.content ?? "");

/** How many times `needle` occurs in a message or request body. */
export const countIn = (x, needle) => textOf(x).split(needle).length - 1;

/**
 * OpenAI-compatible streaming mock. `script` is an array, consumed one reply per request ("ok" once
 * it runs out), or `(body, index) => reply`. A reply is a string, `{ tool, args }`,
 * `{ text, tools: [{ tool, args }], delayMs, tokens }` or `{ status }` for an HTTP error.
 * A compaction summary is a request too. The mock is also the host's HTTP proxy: it forwards
 * nothing, and lists whatever else it is asked for in `strays`.
 */
export async function startMock(script = []) {
  const requests = [],
    times = [],
    strays = [];
  const server = createServer(async (req, res) => {
    if (req.method !== "POST" || req.url !== "/v1/chat/completions") {
      strays.push(`${req.method} ${req.url}`);
      return res.writeHead(404).end();
    }
    try {
      const body = JSON.parse(Buffer.concat(await req.toArray()));
      const n = requests.push(body) - 1;
      times.push(performance.now());
      let reply = (typeof script === "function" ? await script(body, n) : script[n]) ?? "ok";
      if (typeof reply === "string") reply = { text: reply };
      if (reply.delayMs) await new Promise((go) => setTimeout(go, reply.delayMs).unref());
      if (reply.status) return res.writeHead(reply.status).end('{"error":{"message":"scripted"}}');
      const calls = (reply.tools ?? (reply.tool ? [reply] : [])).map(({ tool, args = {} }, index) => ({
        index,
        id: `call_${n}_${index}`,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(args) },
      }));
      const chunk = (delta, finish_reason = null, usage = undefined) =>
        res.write(
          `data: ${JSON.stringify({
            id: `mock-${n}`,
            object: "chat.completion.chunk",
            model: body.model,
            choices: [{ index: 0, delta, finish_reason }],
            usage,
          })}\n\n`,
        );
      const tokens = reply.tokens ?? Math.ceil(JSON.stringify(body).length / 4); // the hosts plan compaction from this
      res.writeHead(200, { "content-type": "text/event-stream" });
      chunk({ role: "assistant", content: reply.text, tool_calls: calls.length ? calls : undefined });
      chunk({}, calls.length ? "tool_calls" : "stop", {
        prompt_tokens: tokens,
        completion_tokens: 1,
        total_tokens: tokens + 1,
      });
      res.end("data: [DONE]\n\n");
    } catch (error) {
      strays.push(`mock failed: ${error}`);
      res.writeHead(400).end(); // not 5xx, which the hosts retry
    }
  });
  server.on("connect", (req, socket) => {
    strays.push(`CONNECT ${req.url}`);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, times, strays, close };
}
