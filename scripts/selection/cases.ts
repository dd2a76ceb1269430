// Labelled conversations, the catalogs that they are tried in, and their score.
import fs from "node:fs";
import { crc32 } from "node:zlib";
import { projectOf } from "../../shared/evidence/stack.ts";
import { shelfOf } from "../../shared/ranking/rank.ts";
import { readRows } from "../bench/data.ts";
import { randomFrom } from "../bench/random.ts";

const own = (name) => fs.readFileSync(new URL(name, import.meta.url), "utf8");

export const phrasingsOf = (id) => own(`phrasings/${id}.txt`).split("\n").filter(Boolean);

/** The model-labelled requests in this folder. They name one of a few projects. */
export function ownRequests(name) {
  const projects = JSON.parse(own("requests/projects.json"));
  return own(`requests/${name}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((row) => ({ ...row, project: projects[row.project], useful: [...row.useful, ...neededIn(row)] }));
}

export const neededIn = ({ needs }) => needs.flatMap(({ anyOf }) => anyOf);

/** The ranking benchmark's prompts for skills, as conversations of one turn. */
export const queriesIn = (data) =>
  readRows(data, "queries")
    .filter(({ set }) => !set.startsWith("toole"))
    .map(({ id, set, query, relevant }) => ({
      id,
      set,
      source: relevant[0],
      turns: [{ prompt: query }],
      useful: relevant,
      needs: relevant.length > 0 ? [{ turn: 0, anyOf: relevant }] : [],
    }));

/** What the selector is given at each turn. */
export function situationsOf({ project, turns }) {
  const read = project && projectOf(project.files, Object.values(project.manifests).flat());
  return turns.map(({ prompt }, at) => ({
    prompt,
    earlier: turns.slice(0, at).map((turn) => turn.prompt),
    touched: turns[at - 1]?.touched,
    project: read,
  }));
}

export const poolOf = (skills) => ({ shelves: [shelfOf(skills)], describe: (skill) => skill });

/** A team's catalog: a random part of the skills, with one that meets each need of these conversations. */
function smallCatalog(skills, conversations, size, seed) {
  const random = randomFrom(crc32(String(seed)));
  const ids = new Set();
  for (const { anyOf } of conversations.flatMap(({ needs }) => needs))
    if (!anyOf.some((id) => ids.has(id))) ids.add(anyOf[random(anyOf.length)]);
  while (ids.size < size) ids.add(skills[random(skills.length)].id);
  return skills.filter(({ id }) => ids.has(id));
}

/** Deals conversations out to catalogs of `size` skills, up to half of which are there to meet their needs. */
export function inSmallCatalogs(skills, conversations, size, seed) {
  const count = Math.ceil(
    Math.max(conversations.length, conversations.flatMap(({ needs }) => needs).length) / (size / 2),
  );
  return [...Map.groupBy(conversations, (_, at) => at % count)].flatMap(([n, group]) => {
    const pool = poolOf(smallCatalog(skills, group, size, `${seed} ${size} ${n}`));
    return group.map((conversation) => ({ conversation, pool }));
  });
}

/** `offered` has, for each conversation and turn, the ids that were newly offered and the characters that this added. */
export function scoreOf(conversations, offered) {
  const sum = { prompts: 0, chars: 0, wrong: 0, needs: 0, met: 0, inFull: 0 };
  conversations.forEach(({ useful, needs }, at) => {
    const turns = offered[at];
    sum.prompts += turns.length;
    for (const { chars } of turns) sum.chars += chars;
    sum.wrong += new Set(turns.flatMap(({ full }) => full)).difference(new Set(useful)).size;
    for (const { turn, anyOf } of needs) {
      const has = (tier) => turns.slice(0, turn + 1).some((one) => one[tier].some((id) => anyOf.includes(id)));
      sum.needs++;
      sum.inFull += has("full");
      sum.met += has("full") || has("named");
    }
  });
  return {
    chars: Math.round((10 * sum.chars) / sum.prompts),
    wrong: Number(((10 * sum.wrong) / sum.prompts).toFixed(1)),
    met: Math.round((100 * sum.met) / sum.needs),
    inFull: Math.round((100 * sum.inFull) / sum.needs),
  };
}
