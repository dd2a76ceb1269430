import { describe, expect, test } from "vitest";
import { startDecisionMock } from "../test/support/decision-mock.ts";
import { createRanker, providerModel, workersAiModel } from "./library.ts";

const items = [
  { name: "rollback", description: "Undo a bad release.", examples: ["production is on fire"] },
  { name: "changelog", description: "Write notes for a release." },
  ...Array.from({ length: 38 }, (_, n) => ({ name: `other-${n}`, description: `Handles topic${n}.` })),
];
const ranker = createRanker(items);
const namesOf = ({ picks }) => picks.map(({ item }) => item.name);
const likes =
  (wanted) =>
  ({ name }) =>
    name === wanted ? 2 : 0;

async function decideWith(mock, options, task = "undo the bad release", provider = {}) {
  const model = providerModel({ provider: "typesafe", key: "k", baseUrl: mock.url, ...provider });
  return ranker.decide(task, { model, ...options });
}

test("the ranker picks alone, by example prompts too, and says why", () => {
  expect(ranker.pick("production is on fire")).toEqual([
    { item: items[0], score: expect.any(Number), why: expect.stringMatching(/^matches .*fire/) },
  ]);
  expect(ranker.pick("good morning")).toEqual([]);
});

describe.each([
  ["typesafe", "/v1/systemone", "jev-latest"],
  ["openai", "/v1/decisions", "gpt-6-luna"],
  ["openrouter", "/api/alpha/decisions", "typesafe/jev-1.13"],
])("%s", (provider, path, model) => {
  test("scores from the threshold up count, and a refusal is left to the ranker", async () => {
    const levels = { "other-1": 0.75, "other-2": 0.74, "other-3": 2, rollback: undefined };
    const mock = await startDecisionMock(({ name }) => (name in levels ? levels[name] : 0));
    const result = await decideWith(mock, {}, undefined, { provider });
    expect(namesOf(result)).toEqual(["other-3", "other-1", "rollback"]);
    expect(result.failure).toBeUndefined();
    expect(mock.calls).toMatchObject([{ path, key: "Bearer k", body: { model } }]);
    expect(JSON.stringify(mock.calls[0].body.questions)).not.toMatch(/release|rollback/);
  });
});

test("batches keep to the model's limit, and one that fails costs only its own candidates", async () => {
  const mock = await startDecisionMock(likes("other-37"));
  mock.fault = ({ names }) => names.includes("rollback") && { status: 400 };
  const result = await decideWith(mock, {}, undefined, { provider: "openrouter", model: "nace-ai/drex-max" });
  expect(mock.calls.map(({ names }) => names.length).sort()).toEqual([16, 16, 8]);
  expect(namesOf(result)).toEqual(["other-37", "rollback"]);
  expect(result.failure).toBe("OpenRouter failed (HTTP 400)");
});

test("Retry-After is waited for, and one past the deadline stops the calls", async () => {
  const mock = await startDecisionMock(likes("changelog"));
  mock.fault = (_, n) => n === 0 && { status: 429, headers: { "Retry-After": "1" } };
  expect(namesOf(await decideWith(mock))).toEqual(["changelog"]);
  expect(mock.calls[1].at - mock.calls[0].at).toBeGreaterThanOrEqual(990);

  mock.fault = () => ({ status: 529, headers: { "Retry-After": "3600" } });
  for (const _ of ["now", "and on the next prompt"])
    expect((await decideWith(mock)).failure).toMatch(/a pause of \d+ s/);
  expect(mock.calls).toHaveLength(3);
});

test.each([
  [{ delayMs: 60_000 }, "The model gave no answer in 0.3 s", 40],
  [{ status: 200, body: "<html>" }, "TypeSafe gave a reply that is not a decision", 40],
  [{ status: 302, headers: { Location: "/v1/decisions" } }, "TypeSafe failed (HTTP 302)", 40],
  [{ status: 401 }, "TypeSafe refused the key (HTTP 401)", 0],
])("after %j, each failMode has its way", async (fault, failure, whenOpen) => {
  const mock = await startDecisionMock();
  mock.fault = () => fault;
  const inMode = (failMode) => decideWith(mock, { failMode, timeoutMs: fault.delayMs ? 300 : 8000 });
  expect(await inMode("closed")).toEqual({ picks: [], failure });
  expect(namesOf(await inMode("ranker"))).toEqual(["rollback"]);
  expect((await inMode("open")).picks).toHaveLength(whenOpen);
});

test("options that are unset or impossible have their defaults, and a missing key is a failure", async () => {
  const mock = await startDecisionMock(likes("changelog"));
  expect(namesOf(await decideWith(mock, { timeoutMs: undefined, maxPromptChars: undefined, chunkSize: 0 }))).toEqual([
    "changelog",
  ]);
  expect(mock.calls).toMatchObject([{ task: "undo the bad release" }]);
  expect((await decideWith(mock, {}, undefined, { key: undefined })).failure).toBe("There is no key for TypeSafe");
});

test("in other languages a subject is picked, and small talk is not", () => {
  const multilingual = createRanker([
    ...items,
    { name: "cn", description: "可以帮我们把一个服务部署到生产环境，并在失败时回滚。" },
    { name: "jp", description: "データベースを移行するときに使ってください。ありがとうございます。" },
    { name: "fr", description: "Pour la facturation et pour la suite comptable, avec les impôts." },
  ]);
  const first = (task) => multilingual.pick(task)[0]?.item.name;
  expect(["部署", "回滚", "データベースを移行してください", "la facturation des impots"].map(first)).toEqual([
    "cn",
    "cn",
    "jp",
    "fr",
  ]);
  expect(
    ["你好，可以帮我一个忙吗", "続けてください", "ありがとうございます", "oui, avec plaisir, et pour la fin"].filter(
      first,
    ),
  ).toEqual([]);
});

test("only the start of the task leaves, without its secrets", async () => {
  const mock = await startDecisionMock();
  const secret = `ghp_${"a1B2".repeat(9)}`;
  await decideWith(mock, {}, `${"release ".repeat(498)}${secret} ${"more ".repeat(5000)}`);
  expect(mock.calls[0].task.length).toBeLessThanOrEqual(4000);
  expect(mock.calls[0].task).not.toContain("ghp_a1B2");
});

test("Workers AI is read in both of its wrappings", async () => {
  const answers = { c0: { type: "score", score: 2 } };
  for (const reply of [{ answers }, { state: "Completed", result: { answers } }]) {
    const calls = [];
    const model = workersAiModel({ run: async (...call) => calls.push(call) && reply });
    expect(namesOf(await ranker.decide("undo the bad release", { model, failMode: "closed" }))).toEqual(["rollback"]);
    expect(calls).toMatchObject([
      ["@cf/cloudflare/clef-flash", { model: "clef-flash", questions: { c0: { type: "score" } } }, {}],
    ]);
  }
});
