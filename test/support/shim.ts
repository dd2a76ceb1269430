// Reads what the shim sent, and reaches into what it keeps.
import fs from "node:fs";
import path from "node:path";
import { writeAtomic } from "../../shim/lib/files.ts";
import { textOf } from "./model-mock.ts";

export const advertisedIn = (request) =>
  [...textOf(request).matchAll(/<skill name="([^"]+)" location="([^"]+)">/g)].map(([, name, location]) => ({
    name,
    location,
  }));

export const namesIn = (request) => advertisedIn(request).map(({ name }) => name);

/** Those that are offered by name only. */
export const namedIn = (request) =>
  [...textOf(request).matchAll(/^<also>(.*)<\/also>$/gm)].flatMap(([, names]) => names.split(", "));

export const systemPromptOf = (request) => JSON.stringify([request.messages[0], request.tools]);

/** Makes the machine's last check of the Worker look old, in place of waiting 30 s. */
export function ageChecks(home) {
  for (const file of fs.globSync(path.join(home, "cache/team-*/check-*.json"))) {
    const check = JSON.parse(fs.readFileSync(file, "utf8"));
    writeAtomic(file, JSON.stringify({ ...check, startedAt: 1, finishedAt: 1, succeededAt: 1 }));
  }
}

/** Makes the unsent usage counts some minutes old. */
export function ageCounts(home) {
  for (const file of fs.globSync(path.join(home, "cache/team-*/usage-v1/open.jsonl")))
    writeAtomic(file, fs.readFileSync(file, "utf8").replace(/"at":\d+/, `"at":${Date.now() - 10 * 60_000}`));
}

/** The files under a folder that have any of these words. */
export const filesWith = (folder, ...words) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => words.some((word) => fs.readFileSync(file).includes(word)))
    .map((file) => path.relative(folder, file));

/** An argv under which file modes bind a program, also when the tests run as root. */
export const BOUND_BY_MODES =
  process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] : [];
