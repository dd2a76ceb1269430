import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

const PATHS = ["/v1/systemone", "/api/alpha/decisions", "/v1/decisions"];

/**
 * TypeSafe, OpenRouter and OpenAI on loopback, in their documented wire formats.
 * `level(candidate, task)` gives 0 to 2, or nothing for a refusal. While `fault(call, index)` gives
 * `{ status, headers, body }` that is the answer, and `{ delayMs }` holds the answer back.
 */
export async function serveDecisions(level = () => 0) {
  const mock = { calls: [], level, fault: undefined };
  const server = createServer(async (req, res) => {
    const body = JSON.parse(Buffer.concat(await req.toArray()));
    const state = body.state ?? JSON.parse(body.input);
    const names = Object.values(state.candidates).map(({ name }) => name);
    const call = { path: req.url, key: req.headers.authorization, body, task: state.task, names, at: Date.now() };
    const fault = mock.fault?.(call, mock.calls.length) ?? {};
    mock.calls.push(call);
    if (fault.delayMs) await sleep(fault.delayMs, null, { ref: false });
    if (!PATHS.includes(req.url)) return res.writeHead(404).end();
    if (fault.status) return res.writeHead(fault.status, fault.headers).end(fault.body ?? `No: ${state.task}`);

    const answerTo = (id) => {
      const score = mock.level(state.candidates[id], state.task);
      return score === undefined ? { type: "refusal" } : { type: "score", score, confidence: 0.9 };
    };
    const answers = Array.isArray(body.questions)
      ? body.questions.map(({ name }) => ({ name, ...answerTo(name) }))
      : Object.fromEntries(Object.keys(body.questions).map((id) => [id, answerTo(id)]));
    res.writeHead(200, { "Content-Type": "application/json" });
    res.end(JSON.stringify({ model: body.model, answers, usage: { input_tokens: 1, output_tokens: 1 } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = { SLUICE_DECISION_MODEL: "typesafe", SLUICE_DECISION_BASE_URL: url, TYPESAFE_API_KEY: "ts-key" };
  return Object.assign(mock, { url, env, close: () => server.close().closeAllConnections() });
}

/** The same, until the test ends. */
export async function startDecisionMock(level) {
  const mock = await serveDecisions(level);
  onTestFinished(mock.close);
  return mock;
}
