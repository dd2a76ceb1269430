import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";

/** The data folder named on the command line. docs/benchmarks.md describes its files. */
export function dataFolder() {
  const folder = process.argv[2] && path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
  if (folder && fs.existsSync(path.join(folder, "skills.jsonl.gz"))) return folder;
  console.error("Give the folder that holds skills.jsonl.gz and queries.jsonl.gz, after `--`.");
  process.exit(2);
}

export const readRows = (folder, name) =>
  gunzipSync(fs.readFileSync(path.join(folder, `${name}.jsonl.gz`)))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
