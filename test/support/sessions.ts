import path from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { startHost } from "./host.ts";
import { textOf } from "./model-mock.ts";
import { tree } from "./scratch.ts";

export const HOSTS = ["pi", "omp"];

/** A host lives for seconds, too briefly for more threads or a last compiler to pay. OMP takes a quarter less without them. */
const SHORT_LIVED = {
  NODE_OPTIONS: "--v8-pool-size=1",
  BUN_JSC_useFTLJIT: "0",
  BUN_JSC_useConcurrentGC: "0",
  BUN_JSC_numberOfGCMarkers: "1",
};

const start = (options) => startHost({ ...options, env: { ...SHORT_LIVED, ...options.env } });

/** A host must raise no extension error and call nobody else. */
function expectNoFaults({ events, strays }) {
  expect(events.filter((event) => event.type === "extension_error")).toEqual([]);
  expect(strays).toEqual([]);
}

/** A real host with Sluice loaded, which ends with the test. */
export async function openSession(host, { root = tree(), ...options } = {}) {
  const session = await start({ host, root, ...options });
  onTestFinished(async () => expectNoFaults(await session.close()));
  return { ...session, root, home: path.join(root, "home/.sluice") };
}

/** `use` makes the model call a tool, and gives the result as the model gets it. The model answers from `calls`. */
function withTools(session, calls) {
  async function use(tool, args, prompt = "go on") {
    calls.push({ tool, args });
    const { requests } = await session.step(prompt);
    return textOf(requests[1].messages.findLast(({ role }) => role === "tool"));
  }
  return { ...session, use };
}

/** A session whose model can be made to call a tool. */
export async function openAgent(host, options) {
  const calls = [];
  return withTools(await openSession(host, { ...options, script: () => calls.shift() }), calls);
}

/**
 * One process for the tests of a `describe`, since starting is most of what a test costs. Each call of the function
 * that this gives begins a new conversation, with an empty record, as `openAgent` does or with a `script` of its own.
 */
export function sharedHost(host, optionsOf) {
  let session, answer;
  afterAll(async () => session && expectNoFaults(await session.close()));
  return async (script) => {
    if (session) await session.rpc({ type: "new_session" });
    else session = await start({ host, root: tree(), ...optionsOf(), script: (...call) => answer(...call) });
    const { run } = session;
    expectNoFaults(run);
    run.events.length = run.requests.length = 0;
    const calls = [];
    answer = script ?? (() => calls.shift());
    return withTools({ ...session, root: run.root }, calls);
  };
}

/** Goes back to before the `index`th prompt, on a new branch. */
export async function forkBefore(session, host, index) {
  const [list, fork] = host === "pi" ? ["get_fork_messages", "fork"] : ["get_branch_messages", "branch"];
  const { entryId } = (await session.rpc({ type: list })).data.messages.at(index);
  expect((await session.rpc({ type: fork, entryId })).success).toBe(true);
}
