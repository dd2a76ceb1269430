import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fillerSkills, skill, supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { faults, startProxy } from "./support/proxy.ts";
import { forkBefore, HOSTS, openSession, sharedHost } from "./support/sessions.ts";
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
    "ops/ROUTER.md":
      "---\ndescription: Operations.\nmembers: [deploy, absent, filler-29*]\nautoload:\n  rules:\n    - match: {regex: 'SEV[12]'}\n---\nStart here.",
    "terse/PROMPT.md": skill("terse", "Short answers.", "Answer in one line."),
  });
});
afterAll(() => team.stop());

describe.each(HOSTS)("references on %s", (host) => {
  const begin = sharedHost(host, () => ({
    env: team.env,
    extensions: [EXTENSION, supportFile("probe-extension.ts")],
    files: { "agent/skills/native/SKILL.md": skill("native", "Native.", "Mentions $audit.") },
  }));

  test("the body arrives once, and again only when the model has lost it", async () => {
    const session = await begin();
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
    const session = await begin(script);
    const run = session.step("start");
    await expect.poll(() => session.run.requests.length).toBe(1);
    await session.rpc({ type: "steer", message: "steered: $audit" });
    if (host === "omp") await session.rpc({ type: "follow_up", message: "cannot be taken back: $audit@team@9" });
    await session.rpc({ type: "follow_up", message: "followed: $deploy and $audit" });
    queued.resolve();
    await run;
    await expect.poll(() => session.run.requests.length).toBe(host === "omp" ? 4 : 3);

    const [steered, followed] = [session.run.requests[1], session.run.requests.at(-1)];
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
    expect((await session.step("stopped-draft $audit $clash")).requests).toEqual([]);
    expect(await session.waitFor((event) => event.method === "set_editor_text")).toMatchObject({
      text: "stopped-draft $audit $clash",
    });

    const first = textOf(await session.ask("$native $style $twin $audit"));
    for (const body of ["The body of native.", "My own style.", "The body of twin.", "The body of audit."]) {
      expect(first).toContain(body);
    }
    expect(first).not.toMatch(/The team's style|The host's clash|The folder's clash|stopped-draft/);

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
      expect.stringMatching(/mine\/broken\/SKILL.md: The front matter is not valid YAML/),
      expect.stringMatching(/nothing was sent. \$clash: .*\$clash@roots or \$clash@host/),
      expect.stringMatching(/\$style is your own .*mine\/style\/SKILL.md. The team's is \$style@team/),
    ]);
  });

  test("versions, Routers, team rules, skill:// and the host's own /skill:", async () => {
    const name = `guide-${host}`;
    const version = (n) => ({
      [`${name}/SKILL.md`]: skill(name, "A guide.", `Guide number ${n}.`),
      [`${name}/notes.md`]: `Notes ${n}.`,
    });
    await team.publish(version(1));
    await team.publish(version(2));
    await (await begin()).command("/sluice refresh");
    const session = await begin();

    expect(
      await session.use("read", { path: `skill://${name}/notes.md` }, `$${name}@team@1 $gone@team@latest`),
    ).toContain("Notes 1.");
    expect(textOf(session.run.requests[0])).toMatch(/Guide number 1\.[\s\S]*reference="\$gone@team@latest">Not loaded/);
    expect(session.notices()).toEqual([expect.stringContaining("$gone@team@latest was not loaded")]);
    expect(session.notices("info")).toEqual([
      expect.stringMatching(new RegExp(`^Loaded \\$${name} · team v1 · \\d+ ms$`)),
    ]);
    expect(await session.use("read", { path: `skill://${name}/notes.md` }, `$${name}`)).toContain("Notes 2.");
    expect(textOf(session.run.requests.at(-1))).toMatch(/replaces the one loaded earlier[\s\S]*Guide number 2\./);
    expect(await session.use("read", { path: `skill://${name}@team@1/notes.md` })).toContain("Notes 1.");
    expect((await session.step(`/skill:native with $${name}@team@9`)).requests).toEqual([]);
    expect(session.notices().at(-1)).toContain("has no version 9. Its latest is 2.");
    expect(await session.use("read", { path: `skill://${name}/../../login.json` })).toContain("cannot leave");

    const routed = textOf(await session.ask("we have a SEV1 now"));
    expect(routed).toMatch(
      /Start here\.[\s\S]*<member name="absent" unavailable=.*\n<member name="deploy" location=.*Ship a release.*\n<member name="filler-29"/,
    );
    expect(routed).not.toContain(BODY);
    expect(await session.use("read", { path: /<member name="deploy" location="([^"]+)"/.exec(routed)[1] })).toContain(
      "Last line of the runbook.",
    );

    await session.step("/skill:native and $native");
    const last = await session.ask("$native again");
    expect([countIn(last, "Mentions $audit."), countIn(last, "The body of audit.")]).toEqual([1, 0]);
    expect(textOf(last)).not.toContain("Loaded $");
  });
});

test("a body that cannot be had stops the prompt, as does leaving the session, and images survive the wait", async () => {
  const proxy = await startProxy(team.url);
  onTestFinished(proxy.close);
  const files = { "home/.sluice/config.yml": "activation.timeoutMs: 700" };
  const session = await openSession("pi", {
    env: { ...team.env, SLUICE_URL: proxy.url },
    files,
    model: { input: ["text", "image"] },
  });
  await session.ask("hello");
  const whileFetching = (fault) => {
    proxy.fault = (req, res, pass) => (req.url.includes("/snapshots/") ? fault(req, res, pass) : pass());
  };

  whileFetching((_, res) => res.end("not the archive"));
  await session.step("$twin");
  whileFetching(faults.hang);
  await session.step("$audit");
  expect(session.notices()).toEqual([
    expect.stringMatching(/nothing was sent. \$twin: .*archive/),
    expect.stringMatching(/\$audit: It did not arrive in 0.7 s/),
  ]);

  const arrival = Promise.withResolvers();
  whileFetching((_req, _res, pass) => arrival.promise.then(pass));
  const from = session.run.events.length;
  const left = session.rpc({ type: "prompt", message: "$home" });
  await session.waitFor((event) => event.widgetLines?.[0] === "Loading $home…", from);
  await session.rpc({ type: "new_session" });
  arrival.resolve();
  await left;

  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  await session.rpc({
    type: "prompt",
    message: "look $deploy一下",
    images: [{ type: "image", data, mimeType: "image/png" }],
  });
  await expect.poll(() => session.run.requests.length).toBe(2);
  expect(textOf(session.run.requests[1])).toContain(BODY);
  expect(JSON.stringify(session.run.requests[1])).toContain(data);
});
