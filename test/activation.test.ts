import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fillerSkills, ROOT, skill } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { forkBefore, HOSTS, openSession } from "./support/sessions.ts";
import { systemPromptOf } from "./support/shim.ts";
import { startTeam } from "./support/team.ts";

const BODY = "First line of the runbook.\n\n```sh\necho $HOME <b>\n```\n\nLast line of the runbook.";
const LOGO = Uint8Array.from({ length: 256 }, (_, byte) => byte);

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(30),
    "deploy/SKILL.md": skill("deploy", "Ship a release.", BODY),
    "deploy/assets/logo.bin": LOGO,
    "deploy/scripts/go.sh": { script: "#!/bin/sh\necho shipped\n" },
    "audit/SKILL.md": skill("audit"),
    "home/SKILL.md": skill("home"),
    "5/SKILL.md": skill("5"),
    "style/SKILL.md": skill("style", "Team style.", "The team's style."),
    "twin/SKILL.md": skill("twin"),
    "terse/PROMPT.md": skill("terse", "Short answers.", "Answer in one line."),
  });
});
afterAll(() => team.stop());

describe.each(HOSTS)("references on %s", (host) => {
  test("the body arrives once, and again only when the model has lost it", async () => {
    const extensions = [EXTENSION, path.join(ROOT, "test/support/probe-extension.ts")];
    const session = await openSession(host, { env: team.env, extensions });
    const untouched = await session.ask("$HOME costs $5, `$audit` and $deplo are text:\n```\n$audit\n```");
    expect(textOf(untouched)).not.toContain("<sluice-loaded ");

    const first = await session.ask("Use $deploy, then $deploy@team.");
    expect(countIn(first, BODY)).toBe(1);
    expect(textOf(first)).toContain("Use $deploy, then $deploy@team.");
    const folder = path.dirname(/<sluice-loaded name="deploy".* location="([^"]+)"/.exec(textOf(first))[1]);
    expect(new Uint8Array(fs.readFileSync(path.join(folder, "assets/logo.bin")))).toEqual(LOGO);
    expect(execFileSync(path.join(folder, "scripts/go.sh"), { encoding: "utf8" })).toBe("shipped\n");

    expect(countIn(await session.ask("$deploy again"), BODY)).toBe(1);

    await session.command("/rewind 1");
    expect(countIn(await session.ask("no skill here"), BODY)).toBe(0);
    expect(countIn(await session.ask("$deploy after a rewind"), BODY)).toBe(1);

    await forkBefore(session, host, 2);
    expect(countIn(await session.ask("$deploy after a fork"), BODY)).toBe(1);

    await session.ask("one more prompt");
    await session.step({ compact: true });
    expect(countIn(await session.ask("what is left?"), BODY)).toBe(0);
    const last = await session.ask("$deploy after compaction");
    expect(countIn(last, BODY)).toBe(1);
    expect(systemPromptOf(last)).toBe(systemPromptOf(untouched));

    await session.ask("$terse one");
    expect(countIn(await session.ask("$terse two"), "Answer in one line.")).toBe(2);
    expect(await session.command("/sluice")).toMatch(/deploy \(team v1\): named with \$deploy/);
  });

  test("a prompt queued during a run gets its body in its own request", async () => {
    const queued = Promise.withResolvers();
    const script = async (_, n) =>
      n === 0 ? queued.promise.then(() => ({ tool: "read", args: { path: "absent.txt" } })) : "ok";
    const session = await openSession(host, { env: team.env, script });
    const run = session.step("start");
    await expect.poll(() => session.run.requests.length).toBe(1);
    await session.rpc({ type: "steer", message: "steered: $audit" });
    await session.rpc({ type: "follow_up", message: "followed: $deploy and $audit" });
    queued.resolve();
    await run;
    await expect.poll(() => session.run.requests.length).toBe(3);

    const [, steered, followed] = session.run.requests;
    expect([countIn(steered, "steered:"), countIn(steered, "The body of audit."), countIn(steered, BODY)]).toEqual([
      1, 1, 0,
    ]);
    expect([countIn(followed, "The body of audit."), countIn(followed, BODY)]).toEqual([1, 1]);
    expect(followed.messages.slice(0, steered.messages.length)).toEqual(steered.messages);
    expect(await session.command("/sluice")).toContain("audit (team v1)");
  });

  test("team, folder and host skills are one catalog", async () => {
    const files = {
      "agent/skills/native/SKILL.md": skill("native"),
      "agent/skills/clash/SKILL.md": skill("clash", "One.", "The host's clash."),
      "home/mine/clash/SKILL.md": skill("clash", "Two.", "The folder's clash."),
      "home/mine/style/SKILL.md": skill("style", "My style.", "My own style."),
      "home/mine/twin/SKILL.md": skill("twin"),
      "home/mine/broken/SKILL.md": "---\nname: [broken\n---\nText",
      "agent/context-broker/config.yml": "skillRoots:\n  - ~/mine\npathMode: home-relative\n",
    };
    const session = await openSession(host, { env: team.env, files });
    const first = textOf(await session.ask("$native $style $twin $audit $clash"));
    for (const body of ["The body of native.", "My own style.", "The body of twin.", "The body of audit."]) {
      expect(first).toContain(body);
    }
    expect(first).not.toMatch(/The team's style|The host's clash|The folder's clash/);
    expect(first).toMatch(/<sluice-not-loaded reference="\$clash">.*\$clash@roots or \$clash@host/);

    fs.writeFileSync(
      path.join(session.root, "home/mine/style/SKILL.md"),
      skill("style", "My style.", "My edited style."),
    );
    fs.mkdirSync(path.join(session.root, "home/mine/fresh"));
    fs.writeFileSync(path.join(session.root, "home/mine/fresh/SKILL.md"), skill("fresh"));
    const second = textOf(await session.ask("$style $style@team $clash@host $fresh"));
    for (const body of ["My edited style.", "The team's style.", "The host's clash.", "The body of fresh."]) {
      expect(second).toContain(body);
    }
    expect(session.notices()).toEqual([
      expect.stringMatching(/\$style is your own .*mine\/style\/SKILL.md. The team's is \$style@team/),
      expect.stringMatching(/\$clash was not loaded/),
      expect.stringMatching(/mine\/broken\/SKILL.md: The front matter is not valid YAML/),
    ]);
  });
});
