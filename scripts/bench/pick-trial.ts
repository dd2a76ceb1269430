// One process of bench:pick. It stores a catalog with a checkout's own code, or times that checkout's picks from it.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod";

const [checkout, folder, input] = process.argv.slice(2);
const load = (file) => import(pathToFileURL(path.join(checkout, file)).href);

const { Listing } = await load("shim/catalog/listing.ts");
const listing = new Listing({ folder, row: z.any(), cursor: z.literal(true), keyOf: ({ name }) => name });

async function store({ entries, size }) {
  const { signatureOf } = await load("shared/ranking/signature.ts");
  const { grownTo } = await import("./data.ts");
  const rows = entries.map(({ name, description, paths, ...text }) => {
    return { kind: "skill", name, description, paths, signature: signatureOf(text) };
  });
  listing.apply(new Map((size ? grownTo(rows, size) : rows).map((row) => [row.name, row])), true);
}

/** What each checkout runs for a prompt, from its catalog to its offers, with the default settings. */
async function openPicker() {
  const { Catalog } = await load("shim/catalog/catalog.ts");
  const { poolOf } = await load("shim/catalog/views.ts");
  const { loadSettings } = await load("shim/settings/load.ts");
  const invocation = { env: { HOME: folder, SLUICE_HOME: folder }, cwd: folder, trustsProject: false };
  listing.load();
  const { get, rows, shelves } = listing;
  const catalog = new Catalog([{ id: "bench", get, rows, shelves, idOf: ({ id }) => id, locate: ({ name }) => name }]);
  const workspace = { catalog, settings: await loadSettings(invocation), invocation, surroundings: invocation };
  if (fs.existsSync(path.join(checkout, "shim/selection/round.ts"))) {
    const [{ pickSkills }, { decider }] = [await load("shim/selection/pick.ts"), await load("shim/selection/round.ts")];
    return ({ prompt }) =>
      pickSkills(prompt, workspace, { decide: decider(workspace), known: new Set(), pool: poolOf([]) });
  }
  const { pickSkills } = await load("shim/features/selection/pick.ts");
  const { selectorOf } = await load("shim/features/selection/selector.ts");
  return (situation) =>
    pickSkills(situation, workspace, {
      select: selectorOf(workspace, {}),
      told: { inFull: new Set() },
      filter: poolOf(catalog, []),
    });
}

/** Picks for each batch of situations that it is sent, and answers with the processor time that this took. */
async function serve() {
  const pick = await openPicker();
  process.on("message", async (situations) => {
    const start = process.cpuUsage();
    let offers = 0;
    for (const situation of situations) offers += (await pick(situation)).picks.length;
    const { user, system } = process.cpuUsage(start);
    process.send({ ms: (user + system) / 1000, offers });
  });
  process.send("ready");
}

await (input ? store(JSON.parse(fs.readFileSync(input, "utf8"))) : serve());
