import { afterAll, beforeAll, describe, test } from "vitest";
import { conversationCases } from "./conversation-cases.ts";
import { hookDriver } from "./drivers/hook.ts";
import { hostDriver } from "./drivers/host.ts";
import { openCodeDriver } from "./drivers/opencode.ts";
import { pickDriver } from "./drivers/pick.ts";
import { playgroundDriver } from "./drivers/playground.ts";
import { promptCases } from "./prompt-cases.ts";
import { repositoryCases } from "./repository-cases.ts";
import { startTeams } from "./teams.ts";

const DRIVERS = {
  Pi: () => hostDriver("pi"),
  OMP: () => hostDriver("omp"),
  "the hook as Claude Code": () => hookDriver("claude"),
  "the hook as Codex": () => hookDriver("codex"),
  OpenCode: () => openCodeDriver,
  "the hook as Gemini CLI": () => hookDriver("gemini"),
  "sluice pick": () => pickDriver,
  "the playground": () => playgroundDriver,
};

let teams;
beforeAll(async () => {
  teams = await startTeams();
});
afterAll(() => teams.stop());

describe.each(Object.entries(DRIVERS))("%s", (_, driverOf) => {
  const driver = driverOf();
  const open = (setup) => driver.open({ team: teams.team, ...setup });

  for (const { name, needs = [], run } of [...promptCases, ...conversationCases, ...repositoryCases]) {
    const lacking = needs.find((ability) => driver.cannot.includes(ability));
    if (lacking) test.skip(`${name} (no ${lacking})`);
    else test(name, () => run({ ...teams, open }));
  }
});
