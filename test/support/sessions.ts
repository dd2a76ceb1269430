import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { startHost } from "./host.ts";
import { textOf } from "./model-mock.ts";
import { tree } from "./scratch.ts";

export const HOSTS = ["pi", "omp"];

/** A real host with Sluice loaded, which ends with the test. It must raise no extension error and call nobody else. */
export async function openSession(host, { root = tree(), ...options } = {}) {
  const session = await startHost({ host, root, ...options });
  onTestFinished(async () => {
    await session.close();
    expect(session.run.events.filter((event) => event.type === "extension_error")).toEqual([]);
    expect(session.run.strays).toEqual([]);
  });
  return { ...session, root, home: path.join(root, "home/.sluice") };
}

/** A session whose model can be made to call a tool. `use` gives the result as the model gets it. */
export async function openAgent(host, options) {
  const calls = [];
  const session = await openSession(host, { ...options, script: () => calls.shift() });
  async function use(tool, args, prompt = "go on") {
    calls.push({ tool, args });
    const { requests } = await session.step(prompt);
    return textOf(requests[1].messages.findLast(({ role }) => role === "tool"));
  }
  return { ...session, use };
}

/** Goes back to before the `index`th prompt, on a new branch. */
export async function forkBefore(session, host, index) {
  const [list, fork] = host === "pi" ? ["get_fork_messages", "fork"] : ["get_branch_messages", "branch"];
  const { entryId } = (await session.rpc({ type: list })).data.messages[index];
  expect((await session.rpc({ type: fork, entryId })).success).toBe(true);
}
