import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { send } from "./transport.ts";

/** Refuses with each of `codes` in turn, and then answers. */
async function refusing(codes) {
  const server = createServer((_, response) => {
    const code = codes.shift();
    if (code === 1027) return response.writeHead(429).end("error code: 1027");
    response.writeHead(code ? 429 : 200).end(code ? JSON.stringify({ error: { code, message: code } }) : "done");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, token: "token" };
}

test("a busy Worker is asked again, and any other refusal is final", async () => {
  const login = await refusing(["busy", "rate_limited"]);
  await expect(send(login, "/", {})).rejects.toMatchObject({ code: "rate_limited" });
  expect(String(await send(login, "/", {}))).toBe("done");
});

test("a call's own signal ends its wait for a busy Worker", async () => {
  const login = await refusing(["busy", "busy"]);
  await expect(send(login, "/", { signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ code: "unreachable" });
});

test("Cloudflare's own answer past the daily requests says how long it lasts", async () => {
  const refusal = { code: "rate_limited", message: expect.stringContaining("00:00 UTC") };
  await expect(send(await refusing([1027]), "/", {})).rejects.toMatchObject(refusal);
});
