import { expect, test } from "vitest";
import { shelfOf } from "../ranking/rank.ts";
import { signatureOf } from "../ranking/signature.ts";
import { likenessOf } from "../selection/near-copies.ts";
import { copiesAmong, copiesOn } from "./copies.ts";

const words = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}x${n}`).join(" ");
const record = (name, description, body = "") => ({ name, description, signature: signatureOf({ body }) });

const TEMPLATE = words("step", 40);
/** Many from one template, so that they crowd the same buckets. */
const family = Array.from({ length: 300 }, (_, n) =>
  record(`use-app${n}`, `Automate app${n}: ${words("common", 12)}`, `${TEMPLATE} ${words(`own${n}`, 20)}`),
);
const copies = [
  record("renamed", "Says something else entirely.", `${TEMPLATE} ${words("own7", 20)} more`),
  record("rewritten", family[7].description, words("new", 60)),
];
const blanks = [record("one", "TODO", "Write me."), record("two", "TODO", "Write me.")];

test("a copy is found by its body or its description, and a template or a blank makes none", async () => {
  const { groups, pairs } = await copiesAmong([...family, ...copies, ...blanks].map(likenessOf));
  expect(groups).toEqual([[7, 300, 301]]);
  expect(pairs).toHaveLength(2);
});

test("a copy that has drifted is found, unless each is named for a subject of its own", async () => {
  const about = (name, subject, own) =>
    record(name, `Notes ${own}.`, `${`${subject} `.repeat(5)}${words("shared", 70)} ${words(own, 15)}`);
  const records = [about("invoice", "invoice", "first"), about("billing", "invoice", "second")];
  const sibling = about("payroll", "payroll", "third");
  expect((await copiesAmong(records.map(likenessOf))).groups).toEqual([[0, 1]]);
  expect((await copiesAmong([records[0], sibling].map(likenessOf))).groups).toEqual([]);
});

test("an index finds the same", () => {
  const shelves = [shelfOf([...family.slice(0, -1), blanks[0]])];
  const found = [...copies, family.at(-1), blanks[1]].map((one) => copiesOn(shelves, one, (item) => item));
  expect(found).toEqual([[family[7]], [family[7]], [], []]);
});
