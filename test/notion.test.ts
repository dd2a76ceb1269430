import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { activeViews } from "../shim/catalog/views.ts";
import { skill } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { startNotion, TOKEN } from "./support/notion-mock.ts";
import { tree } from "./support/scratch.ts";
import { openAgent } from "./support/sessions.ts";
import { advertisedIn, namesIn } from "./support/shim.ts";
import { openWorkspace } from "./support/workspace.ts";

const open = (notion, { source, env, ...more } = {}) =>
  openWorkspace({ config: { sources: [{ ...notion.source, ...source }] }, env: { ...notion.env, ...env }, ...more });
const downloads = (lines) => lines.filter((line) => line.includes("/signed/"));

test("in Pi, pages are advertised by View, load with their files and references, and fail alone", async () => {
  const notion = await startNotion();
  const guide = notion.add({ title: "Guide", body: "A referenced page.", isApart: true });
  const review = notion.add({
    title: "Code Review",
    description: "Review code.",
    files: { "check.sh": "echo checked" },
    references: [["House Style", guide]],
  });
  const ship = notion.add({ title: "Q3/Ship", description: "Ship it." });
  notion.add({ title: "Ops", kind: "Router", members: [review, ship] });
  notion.add({ title: "Terse", kind: "Prompt" });
  notion.add({ title: "Odd", kind: "Agent" });
  notion.addView("Reviews", (page) => page === review);
  const shipping = notion.addView("Shipping", (page) => page === ship);
  const files = {
    "agent/context-broker/config.yml": { sources: [notion.source], pathMode: "absolute" },
    "agent/skills/mine/SKILL.md": skill("mine"),
  };
  const session = await openAgent("pi", { env: notion.env, files });

  const first = await session.ask("hello");
  expect(namesIn(first).sort()).toEqual(["code-review", "mine"]);
  expect(textOf(first)).not.toContain("The body of Code Review.");
  expect(session.notices()).toEqual([expect.stringMatching(/"Odd" .* has the Kind "Agent"/)]);
  const folder = path.dirname(advertisedIn(first).find(({ name }) => name === "code-review").location);
  expect(await session.use("read", { path: `${folder}/references/house-style.md` })).toContain("A referenced page.");
  expect(await session.use("read", { path: `skill://${review.id}/check.sh` })).toContain("echo checked");

  expect(
    await session.command(`/context-broker view https://www.notion.so/x?v=${shipping.id.replaceAll("-", "")}`),
  ).toMatch(/Shipping .*1 record.*this session/);
  const second = textOf(await session.ask("$ops $terse@notion"));
  expect(second).toMatch(
    /<member name="code-review".*\n<member name="q3-ship" location=[\s\S]*The body of Terse\.[\s\S]*<skill name="q3-ship"/,
  );
  notion.edit(ship, { title: "Renamed", body: "Edited." });
  await session.command("/sluice refresh");
  expect(textOf(await session.ask(`$q3%2Fship@${ship.id.replaceAll("-", "")}@notion`))).toContain("Edited.");

  notion.fault = () => ({ status: 401, code: "unauthorized" });
  expect(await session.command("/sluice doctor")).toMatch(
    /Source: failed, notion: .*AUTH_REQUIRED: Set NOTION_API_TOKEN/,
  );
  expect(await session.ask("$code-review")).toBeUndefined();
  expect(textOf(await session.ask("$mine $unknown@notion"))).toContain("The body of mine.");

  expect(notion.calls.filter(({ line, authorization }) => line.includes("/signed/") && authorization)).toEqual([]);
  const stored = fs.globSync(`${session.home}/**/*`, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const text of [
    session.run.stdout,
    ...stored.map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "latin1")),
  ]) {
    expect(text.includes(TOKEN)).toBe(false);
  }
});

test("of 1,000 pages, an unchanged refresh costs only the listing, and one edit downloads one snapshot", async () => {
  const notion = await startNotion();
  const pages = Array.from({ length: 1000 }, (_, n) => notion.add({ title: `Page ${n}` }));
  const listing = ["GET /v1/databases/*", ...Array(10).fill("POST /v1/data_sources/*/query")];
  const { catalog, load, cwd } = await open(notion);
  expect(notion.drain()).toEqual(listing);
  await load("$page-1 $page-2");
  expect(downloads(notion.drain())).toHaveLength(2);

  const elsewhere = await open(notion, { cwd });
  expect([await elsewhere.load("$page-1"), notion.drain()]).toEqual(["The body of Page 1.", []]);
  await catalog.refresh();
  expect(notion.drain()).toEqual(listing);

  // Within one minute, an edit does not change the page's time.
  notion.edit(pages[1], { body: "Edited." }, pages[1].edited);
  const before = catalog.get("page-1").location;
  await catalog.refresh();
  expect([await load("$page-1"), await load("$page-2")]).toEqual(["Edited.", "The body of Page 2."]);
  expect(downloads(notion.drain())).toHaveLength(1);
  expect(fs.readFileSync(before, "utf8")).toContain("The body of Page 1.");
});

test("the row limit is passed in windows, and a partial listing deletes nothing", async () => {
  const notion = await startNotion({ rowLimit: 120 });
  const pages = Array.from({ length: 250 }, (_, n) => notion.add({ title: `Page ${n}` }));
  notion.add({ title: "All", kind: "Router", members: pages.slice(0, 30) });
  const { source, catalog, load } = await open(notion, { source: { database: undefined } });
  expect(source.status()).toMatchObject({ records: 251, isPartial: false });
  expect(catalog.get("all").members).toHaveLength(30);

  notion.pages.shift();
  let queries = 0;
  notion.fault = ({ line }) => line.endsWith("/query") && ++queries > 1 && { status: 403, code: "restricted_resource" };
  await source.refresh();
  expect(source.status()).toMatchObject({ records: 251, isPartial: true });
  expect([await load("$page-249"), await load("$page-249@notion")]).toEqual([
    expect.stringContaining("CATALOG_INCOMPLETE"),
    "The body of Page 249.",
  ]);

  notion.fault = undefined;
  await source.refresh();
  expect(source.status()).toMatchObject({ records: 250, isPartial: false });
});

test("Retry-After is obeyed, and an expired View query is made again", async () => {
  const notion = await startNotion();
  for (let n = 0; n < 150; n++) notion.add({ title: `Page ${n}` });
  notion.addView("Everything", () => true);
  const faults = [
    { status: 429, code: "rate_limited", headers: { "Retry-After": "1" } },
    { status: 529, code: "service_overload", headers: { "Retry-After": "0" } },
  ];
  notion.fault = () => faults.shift();
  const { catalog, source } = await open(notion, { source: { database: "team skills" } });
  expect(notion.calls[1].at - notion.calls[0].at).toBeGreaterThanOrEqual(990);

  faults.push({ status: 404, code: "object_not_found" });
  notion.fault = ({ line }) => /^GET .*queries/.test(line) && faults.shift();
  const [{ includes, origin }] = await activeViews(catalog, new Map());
  expect([origin, [...source.rows()].filter(includes).length]).toEqual(["its first View", 150]);
  expect(notion.drain().filter((line) => /^(POST|DELETE).*queries/.test(line))).toHaveLength(3);

  notion.fault = () => ({ status: 429, code: "rate_limited", headers: { "Retry-After": "600" } });
  await source.refresh();
  await source.refresh();
  expect([source.status().failure.message, notion.drain().length]).toEqual([
    expect.stringContaining("RATE_LIMITED"),
    1,
  ]);
});

test("blocks that Notion leaves out of a page are fetched by their ids", async () => {
  const notion = await startNotion();
  notion.hasSkillsRoute = false;
  const tagOf = ({ id }) => `<unknown url="https://www.notion.so/page#${id.replaceAll("-", "")}"/>`;
  const holding = (...blocks) => ({ isTruncated: true, unknown: blocks.map(({ id }) => id) });
  const [inner, last, bookmark] = ["Costs $&.", "Last.", ""].map((body) => notion.add({ body, isApart: true }));
  notion.edit(bookmark, { body: tagOf(bookmark), unknown: [bookmark.id] });
  const outer = notion.add({ body: `Outer.\n\n${tagOf(inner)}`, isApart: true, ...holding(inner) });
  const body = `- Item\n\t${tagOf(outer)}\n\n${tagOf(bookmark)}`;
  notion.add({ title: "long", body, ...holding(outer, bookmark, last) });
  notion.add({ title: "unshared", ...holding({ id: crypto.randomUUID() }) });
  const { load } = await open(notion);
  expect(await load("$long")).toBe(`- Item\n\tOuter.\n\n\tCosts $&.\n\n${tagOf(bookmark)}\n\nLast.`);
  expect(await load("$unshared")).toContain("CONTENT_INCOMPLETE");
});

test("a page comes as Markdown, or from the fallback, and never in part", async () => {
  const notion = await startNotion();
  for (const title of ["a", "twin", "Twin"]) notion.add({ title });
  notion.add({ title: "b", files: { "notes.txt": "Notes." } });
  notion.add({ title: "cut", isTruncated: true });
  const { load, catalog, cwd } = await open(notion);
  notion.givesMarkdown = true;
  expect(await load("$a")).toBe("The body of a.");
  notion.hasSkillsRoute = false;
  expect([await load("$b"), await load("$cut")]).toEqual([
    "The body of b.",
    expect.stringContaining("CONTENT_INCOMPLETE"),
  ]);
  expect(fs.readFileSync(path.join(path.dirname(catalog.get("b").location), "notes.txt"), "utf8")).toBe("Notes.");
  expect(await load("$twin")).toMatch(/ambiguous. Write \$twin@[\da-f]{32}@notion or/);
  expect(catalog.search("twin cut", 5, catalog.isOffered).map(({ item }) => item.name)).toEqual(["cut"]);

  notion.drain();
  const policy = { maxAge: 0, offline: true };
  fs.writeFileSync(
    path.join(cwd, "home/config.yml"),
    JSON.stringify({ sources: [{ ...notion.source, discovery: policy, activation: policy }] }),
  );
  const offline = await open(notion, { cwd });
  expect([await offline.load("$a"), await offline.load("$cut"), notion.drain()]).toEqual([
    "The body of a.",
    expect.stringContaining("CACHE_MISSING"),
    [],
  ]);
  expect((await open(notion, { cwd, env: { NOTION_API_TOKEN: "another" } })).source.status().records).toBe(0);
});

test("without a token it goes through `ntn api`, and says what to do if that is missing", async () => {
  const notion = await startNotion();
  notion.add({ title: "a" });
  const script = `#!${process.execPath}
    const [, path, , method, , version, ...query] = process.argv.slice(2);
    const headers = { Authorization: "Bearer ${TOKEN}", "Notion-Version": version, "Content-Type": "application/json" };
    const body = require("node:fs").readFileSync(0, "utf8") || undefined;
    fetch("${notion.url}/" + path + "?" + query.join("&").replaceAll("==", "="), { method, headers, body })
      .then(async (reply) => console.log(await reply.text()));`;
  const withNtn = await open(notion, { env: { NOTION_API_TOKEN: "", PATH: tree({ ntn: { script } }) } });
  expect(await withNtn.load("$a")).toBe("The body of a.");
  const without = await open(notion, { env: { NOTION_API_TOKEN: "", PATH: tree() } });
  expect(without.source.status().failure.message).toContain("run `ntn login`");
});
