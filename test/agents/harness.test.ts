import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { CLIENTS } from "./support/clients.ts";
import { newMachine } from "./support/machine.ts";

// What the scenes take for granted, with no Sluice on the machine.
test.concurrent.for(Object.values(CLIENTS))("$title runs what its user allows, and nothing else", async (client) => {
  const machine = newMachine(client, { commands: ["seq"] });
  const { requests, results } = await machine.ask("Count for me.", [
    client.shell("seq 4710 4712"),
    client.read(machine.at("project/README.md")),
    client.shell(`touch ${machine.at("home/made")}`),
  ]);
  expect(requests[0].prompts.join()).toContain("Count for me.");
  expect(results[0]).toContain("4711");
  expect(results[1]).toContain("A project.");
  // OpenCode ends its run at a question, so this step may have no result.
  expect(existsSync(machine.at("home/made"))).toBe(false);
});
