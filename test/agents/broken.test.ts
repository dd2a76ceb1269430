import fs from "node:fs";
import { expect } from "vitest";
import { writeTree } from "../support/files.ts";
import { faults, startProxy } from "../support/proxy.ts";
import { countIn, inEveryClient, useTeam } from "./support/scenes.ts";

const { team, joined } = useTeam();

async function play(client) {
  const proxy = await startProxy(team.url);
  try {
    const machine = await joined(client, { url: proxy.url, commands: ["seq"] });
    const home = machine.at("home/.sluice");
    const ask = () => machine.ask("Count, then $deploy.", [client.shell("seq 4710 4712")]);

    proxy.fault = faults.hang;
    writeTree(home, { "config.yml": "selection: [unclosed\n" });
    return { home, ask, stalled: await ask() };
  } finally {
    proxy.close();
  }
}

function expectUnhindered({ requests, results }) {
  expect(countIn(requests[0], "Count, then $deploy.")).toBeGreaterThan(0);
  expect(results[0]).toContain("4711");
}

inEveryClient(play, [
  {
    name: "a Worker that never answers and a broken settings file block nothing",
    check: ({ stalled }) => expectUnhindered(stalled),
  },
  {
    name: "deleting Sluice's folder blocks nothing",
    async check({ home, ask }) {
      fs.rmSync(home, { recursive: true, maxRetries: 3 });
      expectUnhindered(await ask());
    },
  },
]);
