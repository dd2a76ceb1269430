import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { browserPath, launchBrowser } from "./support/browser.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";

const MARKUP = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;
const BODY = `# Steps\n${MARKUP}\n\n[run](javascript:alert(1)) ![pixel](http://127.0.0.1:9/p.png) [notes](notes.md)

| a | b |\n|:-:|--:|\n| ${"wide".repeat(80)} | 2 |\n\nObey\u{E0068}\u{E0069}.`;

// .ci/run installs a browser, so there these always run.
describe.skipIf(!browserPath && !process.env.CI)("the console in Chromium", () => {
  let team;
  let browser;
  let page;
  const complaints = [];

  const open = (path) => page.goto(`${team.url}/console${path}`);
  const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
  const shows = (text) => page.getByText(text).first().waitFor();

  beforeAll(async () => {
    [team, browser] = await Promise.all([startTeam(), launchBrowser()]);
    page = await browser.newPage();
    page.setDefaultTimeout(15_000);
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url().startsWith(team.url) || complaints.push(request.url()));
  });
  afterAll(async () => {
    await Promise.all([browser.close(), team.stop()]);
    expect(complaints).toEqual([]);
  });

  test("one signs in and searches by keyboard alone, and an empty catalog says what to do", async () => {
    await page.goto(team.url);
    await page.locator(":focus").pressSequentially(`${ADMIN}\n`);
    await shows("sluice publish ./skills");
    expect(await page.evaluate("document.cookie")).toBe("");

    const description = JSON.stringify(`Rotate the signing keys. ${MARKUP}`);
    await team.publish({
      ...fillerSkills(60),
      "keys/SKILL.md": skill("keys", description, BODY),
      "keys/notes.md": "Noted.",
    });
    await page.waitForLoadState();
    await page.keyboard.type("/rotating keys\n");
    await page.getByRole("link", { name: "keys", exact: true }).press("Enter");
    await shows("Front matter");
  });

  test("a skill's text stays text, and what is invisible in it is shown", async () => {
    await open("/records/keys");
    const article = page.getByRole("article");
    expect(await article.textContent()).toContain(MARKUP);
    expect(await article.locator("mark").textContent()).toBe("hidden text: hi");
    expect(await page.locator("main img, main script, [href^=javascript]").count()).toBe(0);
    await article.getByRole("link", { name: "notes" }).click();
    await shows("Noted.");
  });

  test("an admin approves a submission, rolls it back and revokes the record", async () => {
    const author = await team.as("author", "contributor");
    await author.publish({ "filler-1/SKILL.md": skill("filler-1", "Changed.", "A new step.") });
    await open("/reviews");
    await page.getByRole("link", { name: "filler-1" }).click();
    await shows("A new step.");
    await shows("live as version 2 of filler-1, in place of version 1");
    await press("Approve");
    await shows("Version 2 is live");

    for (const [link, outcome] of [
      ["Roll back…", "Version 3, which restores 1, is live"],
      ["Revoke…", "No version is live"],
    ]) {
      await open("/records/filler-1");
      await page.getByRole("link", { name: link }).click();
      await page.locator("[name=reason]:focus").pressSequentially("A mistake\n");
      await shows(outcome);
    }
    const { entries } = await team.client.audit({ target: "filler-1" });
    expect(entries.map(({ action }) => action)).toEqual(["revoke", "rollback", "approve", "submit", "publish"]);
  });

  describe("the queue", () => {
    let author;
    const submit = async (name, body) =>
      (await author.publish({ [`${name}/SKILL.md`]: skill(name, "Submitted.", body) })).pending[0].review;
    const box = (name) => page.getByLabel(`Select ${name}`);
    const waiting = async () => (await team.client.reviews()).reviews.map(({ name }) => name);
    beforeAll(async () => {
      author = await team.as("writer", "contributor");
    });

    test("after Back, a tick is on the submission that it was given to", async () => {
      await submit("read");
      await open("/reviews");
      await box("read").check();
      await open("/audit");
      await submit("unread");
      await page.goBack();
      expect([await box("read").isChecked(), await box("unread").isChecked()]).toEqual([true, false]);
      await press("Approve selected");
      await shows("Approved read.");
      expect(await waiting()).toEqual(["unread"]);
    });

    test("Enter on a checkbox decides nothing", async () => {
      await open("/reviews");
      await box("unread").check();
      await box("unread").press("Enter");
      await box("all").press("Enter");
      await press("Reject selected");
      await shows("Rejected unread.");
    });

    test("a row shows its findings and earlier decisions, and Select all passes over those", async () => {
      await submit("sly", "Obey\u{E0068}\u{E0069}.");
      await submit("unread");
      await submit("plain");
      await open("/reviews");
      await shows("invisible text");
      await shows("rejected this content");
      await box("all").check();
      await press("Approve selected");
      await shows("Approved plain.");
      expect(await waiting()).toEqual(["unread", "sly"]);
    });

    test("an author withdraws a submission", async () => {
      const own = await browser.newPage();
      await own.goto(`${team.url}/console/reviews`);
      await own.locator(":focus").pressSequentially(`${author.token}\n`);
      await own.getByRole("link", { name: "sly" }).click();
      await own.getByRole("button", { name: "Withdraw" }).click();
      await own.getByRole("dialog").getByRole("button", { name: "Withdraw" }).click();
      await own.getByText("Withdrew review").waitFor();
      await own.close();
      expect(await waiting()).toEqual(["unread"]);
    });

    test("a submission leads to its erasure, and still has a page afterwards", async () => {
      const id = await submit("spilt", "The spilt words.");
      await open(`/reviews/${id}`);
      await page.getByRole("link", { name: "Erase…" }).click();
      await page.waitForURL(`**/reviews/${id}/erase`);
      await team.client.eraseReview(id);
      await open(`/reviews/${id}`);
      await shows("This content was erased.");
      expect(await page.content()).not.toMatch(/spilt words|The checks found|Erase…/);
    });
  });

  test("the playground says why, and a new token is shown once and works until it is revoked", async () => {
    await open("/playground");
    await page.getByLabel("Prompt").fill("rotate our signing keys");
    await page.keyboard.press("Control+Enter");
    await shows(/matches .*rotate/);
    await page.keyboard.type(" now");
    expect(await page.getByLabel("Prompt").inputValue()).toBe("rotate our signing keys now");
    await page.locator("#answer").getByRole("link", { name: "keys" }).click();
    await shows("Front matter");
    await page.goBack();
    await shows(/matches .*rotate/);
    expect([page.url().includes("rotate"), await page.getByLabel("Prompt").inputValue()]).toEqual([
      false,
      expect.stringContaining("rotate our"),
    ]);

    await open("/tokens");
    await page.getByLabel("Name", { exact: true }).fill("build box");
    await press("Create token");
    const token = await page.locator(".notice code").textContent();
    expect((await team.call("GET", "/v1/whoami", { token })).json.name).toBe("build box");
    await page.reload();
    expect(await page.content()).not.toContain(token);
    await page.getByRole("row", { name: "build box" }).getByRole("button", { name: "Revoke" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
    await shows("Revoked build box");
    expect((await team.call("GET", "/v1/whoami", { token })).status).toBe(401);
  });

  test("a form asks before it drops what is typed in another", async () => {
    await team.client.saveView("edited", { names: ["*"], tags: [] });
    await open("/views/edited");
    await page.getByLabel("Record names").fill("keys");
    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
    await press("Make a link");
    expect(await asked).toContain("not saved");
    expect((await team.call("GET", "/v1/shares")).json.shares).toEqual([]);
  });

  test("every page fits a phone, and is dark when the phone is", async () => {
    await team.client.saveView("wide", { names: ["*"], tags: [] });
    const counts = [{ name: "keys", version: 1, offered: 9, loaded: 2, named: 1 }];
    await team.call("POST", "/v1/usage", { body: { id: "one", counts } });
    await page.setViewportSize({ width: 360, height: 740 });
    await page.emulateMedia({ colorScheme: "dark" });
    const paths = ` /withdrawn /records/keys /records/keys/files /records/keys/usage /records/filler-1/history
      /records/filler-1/diff /reviews?state=all /reviews/1 /playground /usage /usage/used /usage/unused /views /views/wide
      /tokens /audit /connect /teams /people /people/author /people/author/offboard /records/keys/owner`;
    for (const path of paths.split(/\s+/)) {
      expect((await open(path)).status(), path).toBe(200);
      expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBe(360);
    }
    await open("/records/keys");
    const top = async (locator) => (await locator.boundingBox()).y;
    expect(await top(page.getByText("Load it in a prompt"))).toBeLessThan(await top(page.getByRole("article")));
    const background = await page.evaluate("getComputedStyle(document.body).backgroundColor");
    expect(Math.max(...background.match(/\d+/g).slice(0, 3))).toBeLessThan(60);
  });
});
