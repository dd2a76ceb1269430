import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { stringsIn, WIRES } from "./wires.ts";

/**
 * A provider on loopback. `answer(request)` gives a reply: `{ text }` or `{ tool, args }`, with `tokens` as the size
 * of context to report. A request has all its `text`, the user's `prompts`, the tools' `results`, and the `tools` on offer.
 */
export async function startModel(answer) {
  const faults = [];
  const server = createServer(async (req, res) => {
    const [pathname] = req.url.split("?");
    const wire = req.method === "POST" && WIRES.find(({ route }) => route.test(pathname));
    if (!wire) return res.writeHead(404).end();
    try {
      const body = await json(req);
      const reply = await answer({ body, text: stringsIn(body).join("\n"), ...wire.read(body) });
      const sent = wire.write({ tokens: 10, ...reply }, crypto.randomUUID().slice(0, 8), body, pathname);
      if (typeof sent === "string") res.writeHead(200, { "content-type": "text/event-stream" }).end(sent);
      else res.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(sent));
    } catch (error) {
      faults.push(error);
      res.writeHead(400).end(); // not 5xx, which the clients retry
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    faults,
    close: () => server.close().closeAllConnections(),
  };
}
