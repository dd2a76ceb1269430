import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SEGMENT_FORMAT } from "../shared/ranking/segment.ts";
import { skill } from "./support/files.ts";
import { faults } from "./support/proxy.ts";
import { behindProxy, openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

test("a team's listing from an older ranker works offline, and the next sync replaces it whole", async () => {
  const team = await openTeam();
  await team.publish({ "deploy/SKILL.md": skill("deploy", "Ships a release.", "Warm the canary.") });
  const { proxy, env } = await behindProxy(team);
  const { cwd, load } = await openWorkspace({ env });
  await load("$deploy");
  const [headPath] = fs.globSync(path.join(cwd, "home/cache/team-*/head.json"));
  const readHead = () => JSON.parse(fs.readFileSync(headPath, "utf8"));
  const current = readHead();

  for (const ranker of [`${SEGMENT_FORMAT}.0`, "0.0"]) {
    const old = { ...readHead(), ranker };
    fs.writeFileSync(headPath, JSON.stringify(old));
    proxy.fault = faults.drop;
    const { catalog, load } = await openWorkspace({ env, cwd });
    await catalog.refresh();
    expect(await load("$deploy")).toContain("Warm the canary.");
    expect(catalog.search("canary", 5, () => true).map(({ item }) => item.name)).toEqual(["deploy"]);
    expect(readHead()).toEqual(old);

    proxy.fault = undefined;
    await catalog.refresh();
    expect(readHead()).toMatchObject({ ranker: current.ranker, cursor: current.cursor, parts: [{ dropped: [] }] });
    expect(readHead().parts[0].id).not.toBe(old.parts[0].id);

    const replaced = readHead();
    await catalog.refresh();
    expect(readHead()).toEqual(replaced);
  }
});
