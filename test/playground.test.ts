import { afterAll, beforeAll, expect, test } from "vitest";
import { historyOf } from "../shim/conversation/marker.ts";
import { Notices } from "../shim/conversation/notices.ts";
import { Memory } from "../shim/pipeline/memory.ts";
import { plan } from "../shim/pipeline/plan.ts";
import { PLAIN_AGENT } from "../shim/pipeline/types.ts";
import { serveDecisions } from "./support/decision-mock.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

let team;
let model;
let cookie;

const record = (name, fields, file = "SKILL.md") => ({
  [`${name}/${file}`]: `---\n${JSON.stringify({ name, description: `About ${name}.`, ...fields })}\n---\nThe ${name} way.`,
});
const onMatch = (match, inject) => ({ autoload: { rules: { match, inject } } });

const visit = (path, form) =>
  fetch(`${team.url}/console${path}`, {
    method: form ? "POST" : "GET",
    body: form && new URLSearchParams(form),
    headers: { Origin: team.url, ...(cookie && { Cookie: cookie }) },
    redirect: "manual",
  });

async function inPlayground(form) {
  const html = await (await visit("/playground", form)).text();
  const rows = (kind) => [...html.matchAll(new RegExp(`data-${kind}="([^"]*)"`, "g"))].map(([, name]) => name);
  return { html, loaded: rows("loaded"), failed: rows("failed"), offered: rows("offered"), named: rows("named") };
}

async function forAgent(text, view) {
  const conversation = {
    id: "",
    workspace: await openWorkspace({ env: team.env }),
    history: historyOf([]),
    views: new Map(view ? [["team", view]] : []),
    notices: new Notices(),
    memory: new Memory(AbortSignal.abort()),
    visible: () => [],
    sees: () => false,
    recent: () => ({ prompts: [], files: [] }),
  };
  return plan({ type: "prompt", text }, conversation, PLAIN_AGENT);
}

beforeAll(async () => {
  model = await serveDecisions();
  team = await startTeam({ env: model.env });
  cookie = (await visit("/sign-in", { token: ADMIN })).headers.get("Set-Cookie").split(";")[0];
  const zones = Array.from({ length: 6 }, (_, n) =>
    record(`zone-${n}`, { description: "Migrate kubernetes ingress certificates.", tags: ["wide"] }),
  );
  await team.publish({
    ...fillerSkills(200),
    ...Object.assign({}, ...zones),
    ...record("deploy", { aliases: ["ship", "go"], tags: ["ops"] }),
    ...record("lint", { description: "Tidy up", aliases: ["go"], tags: ["ops"], autoload: { enabled: true } }),
    ...record("wipe", { "disable-model-invocation": true }),
    ...record("banned", {}),
    ...record("ticket", onMatch({ regex: { pattern: "(?<!#)ops-\\d{2,5}\\b", flags: "i" } })),
    ...record("lines", onMatch({ exact: "one\ntwo" })),
    ...record("relay", onMatch({ contains: "relay it" }, ["lint", "deploy"])),
    ...record("tricky", onMatch([{ contains: "aaa", regex: "^(a+)+$" }])),
    ...record("ahead", onMatch({ contains: "peek", regex: "peek(?=ing)" })),
    ...record("huge", onMatch({ contains: "peek", regex: `(?:${"x".repeat(900)}){1000}` })),
  });
  await team.publish({
    ...record("deploy", { aliases: ["ship", "go"], tags: ["ops", "new"] }),
    ...record("zone-0", { description: "Migrate kubernetes ingress certificates.", tags: ["new"] }),
    "banned/SKILL.md": skill("banned"),
  });
  await team.client.revoke("banned", { reason: "It <b>leaks</b>" });
  await team.call("PUT", "/v1/views/ops", { body: { tags: ["ops"], isDefault: true } });
});
afterAll(() => Promise.all([team.stop(), model.close()]));

test.each([
  ["the default View is a small pool", "hello", undefined, { offered: ["deploy", "lint"] }],
  ["what is loaded is not offered", "$ship and $deploy", undefined, { loaded: ["deploy"], offered: ["lint"] }],
  ["a name needs no View", "$wipe, $tidy-up, $HOME, $none, `$deploy`", "ops", { loaded: ["wipe", "lint"] }],
  ["pins", "$deploy@team@1 $deploy $lint@team@9", "all", { loaded: ["deploy", "deploy"], failed: ["$lint@team@9"] }],
  ["revoked and ambiguous names", "$banned $go", "all", { failed: ["$banned", "$go"] }],
  ["a pattern", "see OPS-123", "all", { loaded: ["ticket"] }],
  ["a pattern that looks behind", "see #ops-123", "all", { loaded: [] }],
  ["a rule over two lines", "one\ntwo", "all", { loaded: ["lines"] }],
  ["a rule loads only what allows it", "relay it", "all", { loaded: ["lint"] }],
  ["a phrase", "use the lint skill", "all", { loaded: ["lint"] }],
  ["one of many copies", "migrate kubernetes ingress certificates", "all", { offered: ["zone-0"], named: [] }],
])("the playground gives what an agent gets: %s", async (_, task, view, expected) => {
  const { html, ...shown } = await inPlayground({
    task: task.replace("\n", "\r\n"),
    ...(view && { view }),
  });
  const { loaded, failures, offers } = await forAgent(task, view);
  expect(shown).toEqual({
    loaded: loaded.map(({ record }) => record.name),
    failed: failures.map(({ query }) => query),
    offered: offers.flatMap(({ item, nameOnly }) => (nameOnly ? [] : item.name)),
    named: offers.flatMap(({ item, nameOnly }) => (nameOnly ? item.name : [])),
  });
  expect(shown).toMatchObject(expected);
  expect(html).not.toContain("<b>leaks");
});

test("no pattern hangs the Worker, and the page names the rules that it could not try", async () => {
  const endless = await inPlayground({ task: `${"a".repeat(60_000)}!` });
  expect([endless.loaded, endless.html.includes("could not be tried")]).toEqual([[], false]);
  const { html, loaded } = await inPlayground({ task: "peeking at ops-12" });
  for (const text of ["2 rules could not be tried here", "ahead in $ahead@team", "huge in $huge@team"])
    expect(html).toContain(text);
  expect(loaded).toEqual(["ticket"]);
});

test("the team's model is asked only on request, and a publish shows at once", async () => {
  expect(await (await visit("/playground")).text()).toMatch(/<input(?![^>]*checked)[^>]*name="useModel"/);
  const form = { task: "$latest migrate kubernetes", view: "all" };
  await inPlayground(form);
  expect(model.calls).toEqual([]);

  await team.publish(record("newest", { aliases: ["latest"] }));
  const { html, loaded } = await inPlayground({ ...form, useModel: "on" });
  expect([loaded, model.calls.length]).toEqual([["newest"], 1]);
  expect(html).toMatch(/the model (?:scored it|passed it over)/);
});
