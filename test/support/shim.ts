// Reads what the shim sent, and reaches into what it keeps.
import fs from "node:fs";
import path from "node:path";
import { writeAtomic } from "../../shim/files.ts";
import { textOf } from "./model-mock.ts";

export const advertisedIn = (request) =>
  [...textOf(request).matchAll(/<skill name="([^"]+)" location="([^"]+)">/g)].map(([, name, location]) => ({
    name,
    location,
  }));

export const namesIn = (request) => advertisedIn(request).map(({ name }) => name);

export const systemPromptOf = (request) => JSON.stringify([request.messages[0], request.tools]);

/** Makes the machine's last check of the Worker look old, in place of waiting 30 s. */
export function ageChecks(home) {
  for (const file of fs.globSync(path.join(home, "cache/team-*/check-*.json"))) {
    const check = JSON.parse(fs.readFileSync(file, "utf8"));
    writeAtomic(file, JSON.stringify({ ...check, startedAt: 1, finishedAt: 1, succeededAt: 1 }));
  }
}
