// How often near copies are found, and how often what is found is one. It prints the real pairs, to be judged by eye.
import { copiesAmong, copiesOn } from "../../shared/checks/copies.ts";
import { shelfOf } from "../../shared/ranking/rank.ts";
import { signatureOf } from "../../shared/ranking/signature.ts";
import { areNearCopies, likenessOf } from "../../shared/selection/near-copies.ts";
import { dataFolder, readSkills } from "./data.ts";

const SAMPLE = 300;
const skills = readSkills(dataFolder());
const likenesses = skills.map(likenessOf);

const real = likenesses.flatMap((one, a) =>
  likenesses.slice(0, a).flatMap((other, b) => (areNearCopies(one, other) ? [[a, b]] : [])),
);
const { groups } = await copiesAmong(likenesses);
const grouped = real.filter((pair) => groups.some((group) => pair.every((at) => group.includes(at))));
console.log(`Comparing every pair finds ${real.length}, and MinHash ${grouped.length} of those:`);
for (const pair of real) console.log(`  ${pair.map((at) => skills[at].id).join("  ")}`);

const another = (at) => skills[(at + 1000) % skills.length];
const withoutEvery = (nth, parts) => parts.filter((_, at) => at % nth !== nth - 1);
const cut = (nth, body) => withoutEvery(nth, body.split("\n")).join("\n");
const EDITS = {
  "renamed only": () => ({}),
  "a new description": () => ({ description: "Our own notes on this." }),
  "a new description, and a tenth of the lines cut": ({ body }) => ({
    description: "Our own notes on this.",
    body: cut(10, body),
  }),
  "a new description, and a quarter of the lines cut": ({ body }) => ({
    description: "Our own notes on this.",
    body: cut(4, body),
  }),
  "a tenth of the description cut, and a new body": ({ description }, at) => ({
    description: withoutEvery(10, description.split(" ")).join(" "),
    body: another(at).body.slice(0, 200),
  }),
};

const shelves = [shelfOf(skills)];
const sample = Array.from({ length: SAMPLE }, (_, n) => Math.floor((n * skills.length) / SAMPLE));
const percent = (found) => `${Math.round((100 * found.length) / SAMPLE)}%`;
for (const [label, edit] of Object.entries(EDITS)) {
  const copies = sample.map((at, n) => {
    const copy = { ...skills[at], name: `ours${n}`, ...edit(skills[at], at) };
    return { ...copy, signature: signatureOf(copy) };
  });
  const { groups } = await copiesAmong([...likenesses, ...copies.map(likenessOf)]);
  const inList = sample.filter((at, n) =>
    groups.some((group) => group.includes(at) && group.includes(skills.length + n)),
  );
  const byIndex = sample.filter((at, n) => copiesOn(shelves, copies[n], (item) => item).includes(skills[at]));
  const byRule = sample.filter((at, n) => areNearCopies(likenesses[at], likenessOf(copies[n])));
  console.log(
    `${label}: ${percent(byRule)} are near copies; Health finds ${percent(inList)}, and a publish ${percent(byIndex)}`,
  );
}
