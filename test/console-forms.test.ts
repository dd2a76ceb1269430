import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
let admin;
let reader;
let ana;
let ben;

const files = (name, body, fields = "") => ({ [`${name}/SKILL.md`]: skill(name, `About ${name}.${fields}`, body) });
async function publish(name, ...bodies) {
  for (const body of bodies) await team.publish(files(name, body));
}
const propose = async (who, name, body) => (await who.publish(files(name, body))).pending[0].review;
const saveView = (name, terms) => team.client.saveView(name, { tags: [], names: [], ...terms });
const viewOf = async (name) => (await team.client.listViews()).views.find((view) => view.name === name);
const entries = async (target, action) =>
  (await team.client.audit({ target })).entries.filter((entry) => entry.action === action);
const decide = (id, verdict, terms) => team.call("POST", "/v1/verdicts", { body: { ids: [id], verdict, ...terms } });

beforeAll(async () => {
  team = await startTeam();
  [ana, ben] = await Promise.all(["Ana Lee", "ben"].map((name) => team.as(name, "contributor")));
  admin = await openConsole(team, ADMIN);
  reader = await openConsole(team, await team.token("reader"));
  await team.publish({
    ...files("cmake", "Build.", "\ntags: [C++, web]\naliases: [make-it]"),
    ...files("linq", "Query.", '\ntags: ["C#"]'),
    ...files("cmake-next", "Build.", "\ntags: [C++]"),
    ...files("wipe", "Wipe the staging database.", "\ndisable-model-invocation: true"),
    ...files("部署", "Ship."),
  });
});
afterAll(() => team.stop());

describe("a form that is stale", () => {
  test("says what changed, keeps what was typed, and is taken when it is sent again", async () => {
    await saveView("shared", { names: ["cmake"], isDefault: true });
    const page = await admin("/views/shared");
    await saveView("shared", { names: ["linq"], isDefault: true });
    const typed = { names: "cmake\r\n<wipe>", tags: 'web"&amp;' };
    const back = await page.send("/views/shared", typed);
    expect(back.text).toMatch(/Nothing was changed.*save-view shared \(names linq/s);
    expect(back.html).toMatch(/value="web&quot;&amp;amp;".*>cmake\n&lt;wipe&gt;<\/textarea>/s);
    expect(back.html).not.toMatch(/name="isDefault" checked/);
    expect((await viewOf("shared")).names).toEqual(["linq"]);
    await back.send("/views/shared", { names: "wipe", isDefault: "on" });
    expect((await viewOf("shared")).names).toEqual(["wipe"]);
  });

  test("does not roll back a fix that it never showed", async () => {
    await publish("fixed", "One.", "Two.");
    const page = await admin("/records/fixed/rollback");
    await publish("fixed", "The fix.");
    const back = await page.send("/records/fixed/rollback", { reason: "Two is bad" });
    expect(back.html).toMatch(/publish fixed \(version 3\).*value="Two is bad"/s);
    expect(await entries("fixed", "rollback")).toEqual([]);
  });

  test("minds a change of a record's repositories, and a View of the same name does not", async () => {
    await publish("scoped", "One.");
    await saveView("scoped", { names: ["linq"] });
    const [first, second, view] = await Promise.all(
      ["/records/scoped/repositories", "/records/scoped/repositories?again", "/views/scoped"].map((at) => admin(at)),
    );
    await first.send("/records/scoped/repositories", { onlyIn: "acme/api" });
    const back = await second.send("/records/scoped/repositories", { onlyIn: "acme/web" });
    expect(back.html).toMatch(/Nothing was changed.*set-repositories scoped.*>acme\/web</s);
    await view.send("/views/scoped", { names: "cmake" });
    expect((await viewOf("scoped")).names).toEqual(["cmake"]);
  });

  test("does not revoke another token of the same name", async () => {
    await team.token("build box");
    const page = await admin("/tokens");
    await team.client.revokeToken("build box");
    const token = await team.token("build box");
    expect((await page.send("/tokens/build%20box/revoke")).text).toContain("create-token build box");
    expect((await team.call("GET", "/v1/whoami", { token })).status).toBe(200);
  });

  test("shows what was typed even if its subject is gone, and minds no namesake of another kind", async () => {
    await saveView("fixed", { names: ["linq"] });
    const page = await admin("/views/fixed");
    await publish("fixed", "Four.");
    const saved = await page.send("/views/fixed", { names: "cmake" });
    expect(saved.text).toContain("Saved fixed");
    await team.client.removeView("fixed");
    expect((await saved.send("/views/fixed", { names: "my list" })).text).toMatch(/remove-view fixed.*my list/s);
  });

  test("tells an outsider nothing of a private record", async () => {
    await team.as("lead", "maintainer", { teams: ["pay"] });
    await team.publish(files("secret", "Hush."), { owner: "pay", private: true });
    const rival = await openConsole(team, (await team.as("rival", "maintainer", { teams: ["web"] })).token);
    const answer = async (name) =>
      (await rival(`/records/${name}/revoke`, { seen: 0, reason: "x" })).text.replaceAll(name, "");
    expect(await answer("secret")).toBe(await answer("absent"));
  });
});

test("a form that is sent twice has one effect and one answer", async () => {
  await publish("twice", "One.", "Two.");
  const review = await propose(ana, "fresh", "New.");
  for (const [page, path, fields, target, action, answer] of [
    ["/views", "/views", { name: "once", names: "linq" }, "once", "save-view", /Saved once/],
    ["/views/once", "/views/once/shares", {}, "once", "share", /shared\/\w{48}/],
    ["/views/once", "/shares/1/revoke", {}, "once", "unshare", /Revoked link 1/],
    ["/tokens", "/tokens", { name: "once", role: "reader", days: 1 }, "once", "create-token", /sluice_[\w-]{43}/],
    ["/tokens", "/tokens/once/revoke", {}, "once", "revoke-token", /Revoked once/],
    [`/reviews/${review}`, `/reviews/${review}`, { verdict: "approve" }, "fresh", "approve", /Approved fresh/],
    [
      "/records/twice/rollback",
      "/records/twice/rollback",
      { reason: "Bad\r\nstep" },
      "twice",
      "rollback",
      /Rolled back twice/,
    ],
    [
      "/records/twice/revoke?version=2",
      "/records/twice/revoke",
      { reason: "First" },
      "twice",
      "revoke",
      /Revoked [^.]*twice/,
    ],
  ]) {
    const form = await admin(page);
    const [first, second] = [await form.send(path, fields), await form.send(path, fields)];
    expect(answer.exec(second.text)[0], action).toBe(answer.exec(first.text)[0]);
    expect(second.html, action).not.toContain('role="alert"');
    expect(await entries(target, action), action).toHaveLength(1);
  }
  const form = await admin("/views/once");
  await Promise.all([form.send("/views/once/shares"), form.send("/views/once/shares")]);
  expect(await entries("once", "share")).toHaveLength(2);
  await admin("/records/twice/revoke?version=2", { reason: "Second" });
  expect((await admin("/records/twice/history")).text).toMatch(/Rolled back: Bad\nstep.*Revoked: First/s);
});

test("a form that is sent after the session has ended says so, and leads back to its page", async () => {
  const late = await openConsole(team, ADMIN);
  const page = await late("/tokens?q=ben");
  await late("/sign-out", {});
  const signIn = await page.send("/tokens/ben/revoke");
  expect(signIn.text).toContain("Nothing was changed");
  expect((await signIn.send("/sign-in", { token: ADMIN })).path).toBe("/tokens?q=ben");
});

describe("a page says what is so", () => {
  test("usage ranks skills, with their versions inside", async () => {
    const count = (name, version, loaded) => ({ name, version, offered: 9, loaded, named: 0 });
    const counts = [1, 2, 3].map((n) => count("fixed", n, 40)).concat(count("linq", 1, 50), count("cmake", 1, 0));
    await team.client.reportUsage({ id: "one", counts });
    const { text } = await reader("/usage/used");
    expect(text).toMatch(/fixed 271200v3.*v2.*v1.*linq v1/);
    expect(text).not.toContain("cmake");
  });

  test("a link says what it leaves out and why, and shows a browser its install line", async () => {
    await saveView("mixed", { names: ["linq", "secret", "部署"] });
    expect((await admin("/views/mixed")).text).toMatch(
      /1 of its 3 members.*secret: it is private.*部署: other clients/,
    );
    const { path } = await team.client.share("mixed");
    const html = await (await fetch(team.url + path)).text();
    expect(html).toMatch(new RegExp(`1 shared skill.*npx skills add ${team.url}${path}`));
  });

  test("a View is saved after its warnings, leaves out what has a !, and tells C++ from C#", async () => {
    const fields = { name: "native", tags: "c++, #nope", names: "'!*-next'", isDefault: "on" };
    const warned = await (await admin("/views")).send("/views", fields);
    expect(warned.text).toMatch(/No live record matches the tag nope.*default in place of shared/);
    expect(await viewOf("native")).toBeUndefined();
    const { text } = await warned.send("/views", fields);
    expect(text).toMatch(/holds 1 record.*#c\+\+, #nope, !\*-next.*It is the default\. Everyone/);
    expect((await admin("/views/native", { isDefault: "on" })).text).toContain("is offered nothing");
    expect((await admin("/views/native", { tags: "web" })).text).toContain("It stops being the default");
  });

  test("a diff says who and when, marks the changed words, and shows small files after a large one", async () => {
    const words = (word) => `Run the ${word} tests before you merge anything at all.`;
    await team.publish({ ...files("diffed", words("unit")), "diffed/z.md": "Old." });
    await team.publish({
      ...files("diffed", words("smoke")),
      "diffed/a.txt": "x\n".repeat(10_000),
      "diffed/z.md": "Later.",
    });
    const { html, text } = await reader("/records/diffed/diff");
    expect(html).toContain('Run the <mark class="word">smoke</mark> tests');
    expect(text).toMatch(/Version 2: just now by \(admin secret\).*Open this diff alone.*Later\./s);
    const alone = (await reader("/records/diffed/diff?file=a.txt")).text;
    expect([alone.includes("no room"), alone.includes("smoke")]).toEqual([false, false]);
  });

  test("after a revocation, Compare takes readable versions, and an author still sees the verdict", async () => {
    await publish("gap", "One.");
    const review = await propose(ana, "gap", "Withheld words.");
    await decide(review, "approve");
    await publish("gap", "Three.");
    await team.client.revoke("gap", { version: 2 });
    expect((await reader("/records/gap/diff")).text).toMatch(/Version 1:.*Version 3:/);
    const { status, text } = await (await openConsole(team, ana.token))(`/reviews/${review}`);
    expect([status, text.includes("Withheld words")]).toEqual([200, false]);
    expect(text).toMatch(/approved this.*has since been revoked/);

    await admin("/records/gap/remove", { reason: "Old" });
    expect((await reader("/records/gap/history")).text).not.toMatch(/Compare|Changes/);
    expect((await admin("/records/gap/history")).text).not.toContain("Restore");
  });

  test("a submission names its rivals, its successor and what became of it, and the log marks a forced approval", async () => {
    await publish("race", "One.");
    const [old, first, second] = [
      await propose(ana, "race", "A."),
      await propose(ana, "race", "B."),
      await propose(ben, "race", "C."),
    ];
    expect((await admin("/reviews")).text).toContain(`rival for this name: #${first} from Ana Lee`);
    expect((await admin(`/reviews/${old}`)).text).toContain(`taken by #${first}`);
    await decide(first, "approve", { reason: "forced; review 1" });
    await decide(second, "approve", { force: true });
    await team.client.rollback("race");
    expect((await admin(`/reviews/${second}`)).text).toContain("rolled back in version 4");

    const { html } = await admin("/audit?target=+Race+");
    expect(html.match(/badge bad">forced/g)).toHaveLength(1);
    expect(html).toContain(`href="/console/reviews/${second}"`);
    expect((await admin("/audit?actor=+ana++lee")).text).toContain("submit");

    const waiting = await propose(ben, "race", "D.");
    await team.client.revoke("race", {});
    const { text } = await admin(`/reviews/${waiting}`);
    expect([text.includes("The record was revoked"), text.includes("has changed")]).toEqual([true, false]);
  });

  test("search finds an alias first, and the playground says what is never offered", async () => {
    expect((await reader("?q=Make+It")).html.match(/records\/([\w-]+)/)[1]).toBe("cmake");
    const { text } = await reader("/playground", { task: "wipe the staging database", view: "all" });
    expect(text).toMatch(/Left outwipe ?never offered by itself/);
  });
});

describe("text is taken as people type it", () => {
  test("a reason has lines, counted as typed, and is more than spaces", async () => {
    const id = await propose(ben, "wordy", "Hm.");
    await admin(`/reviews/${id}`, { verdict: "reject", reason: `${"a\r\n".repeat(249)}bc` });
    const { text } = await admin(`/reviews/${id}`);
    expect([text.includes("a\na\nbc"), text.includes("U+000D")]).toEqual([true, false]);
    expect((await admin("/records/linq/revoke", { reason: "   " })).text).toContain("Give a reason.");
  });

  test("a mistake gets a sentence, and a near miss gets the page", async () => {
    expect((await admin("/views", { name: "!!!" })).text).toContain("The name needs a letter or a digit.");
    expect((await admin("/reviews/abc")).text).toContain("no such page");
    expect((await admin("?page=999")).text).toContain("linq");
    expect((await admin("/records/CMake_Next/files?source=1")).path).toBe("/records/cmake-next/files?source=1");
    expect((await admin("/records/Linq")).path).toBe("/records/linq");
    expect((await admin("/tokens", { name: "Ana  Lee", role: "reader", days: 1 })).status).toBe(409);
  });

  test("headings have GitHub's anchors", async () => {
    await publish(
      "toc",
      "[a](#nextjs-optimization) [b](#a--b-1)\n\n## Next.js Optimization\n\n## `a` & b\n\n## [a](x.md) & b",
    );
    const { html } = await reader("/records/toc");
    for (const anchor of ["nextjs-optimization", "a--b-1"])
      expect(html).toMatch(new RegExp(`"#md-${anchor}".*id="md-${anchor}"`, "s"));
  });

  test("a long log is tried whole", async () => {
    const task = `${"12:00:01 worker exited with code 1\n".repeat(2200)} $linq`;
    expect((await reader("/playground", { task })).html).toContain('data-loaded="linq"');
  });
});
