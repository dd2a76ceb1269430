import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { signatureOf } from "../../shared/ranking/signature.ts";
import { nameOf, parseEntry } from "../../shared/records/entry.ts";

/** The data folder named on the command line. docs/benchmarks.md describes its files. */
export function dataFolder() {
  const folder = process.argv[2] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
  if (folder && fs.existsSync(path.join(folder, "skills.jsonl.gz"))) return folder;
  console.error("Give the folder that holds skills.jsonl.gz and queries.jsonl.gz, after `--`.");
  process.exit(2);
}

/** The checkout to compare with, which is named after the data folder. */
export function otherCheckout() {
  const folder = process.argv[3] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[3]);
  if (folder && fs.existsSync(path.join(folder, "shim/sluice.ts"))) return folder;
  console.error("After the data folder, give another checkout to compare with, with its dependencies installed.");
  process.exit(2);
}

/** The skills as Sluice would index them, each with its `id` and `body`. */
export const readSkills = (folder) =>
  readRows(folder, "skills").map(({ id, text }) => {
    const entry = parseEntry(Buffer.from(text));
    return {
      id,
      name: nameOf(entry, id),
      description: entry.description,
      body: entry.body,
      signature: signatureOf(entry),
      paths: entry.traits.paths,
    };
  });

export const readRows = (folder, name) =>
  gunzipSync(fs.readFileSync(path.join(folder, `${name}.jsonl.gz`)))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Copies of the skills under further names. */
export const grownTo = (skills, size) =>
  Array.from({ length: size }, (_, n) => ({
    ...skills[n % skills.length],
    name: `${skills[n % skills.length].name}-v${n}`,
  }));
