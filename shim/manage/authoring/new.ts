import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";

const field = (key: string, value: unknown): string => stringify({ [key]: value }, { lineWidth: 0 }).trimEnd();

function templateFor(name: string): string {
  const subject = name.replaceAll("-", " ");
  return `---
${field("name", name)}
# What it does and when to use it, in the words that people type.
${field("description", `Use when asked for help with ${subject}.`)}
# Requests that should get this skill. \`sluice check\` tries each.
${field("examples", [subject, `can you help with ${subject}`])}
# Requests that look like those, and should not get it.
${field("negative_examples", [`write a poem about ${subject}`])}
---

# ${subject}

1. Give the steps in order, with the commands that work.
2. Say how to tell that it worked.
3. List the traps.
`;
}

/** Starts a skill in a folder of its name under `parent`, and gives its entry file's path. */
export function newSkill(name: string, parent: string): string {
  if (Buffer.byteLength(name) > LIMITS.nameBytes)
    throw new SluiceError("invalid_request", `The name is longer than ${LIMITS.nameBytes} bytes. Shorten it.`);
  const folder = join(parent, name);
  const path = join(folder, "SKILL.md");
  try {
    const entry = existsSync(folder) && findEntryFile(readdirSync(folder));
    if (entry)
      throw new SluiceError("conflict", `${join(folder, entry.file)} exists. Edit it, or choose another name.`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, templateFor(name), { flag: "wx" });
  } catch (error) {
    if (error instanceof SluiceError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new SluiceError("invalid_request", `${path} cannot be written (${code}). Choose another name or --dir.`);
  }
  return path;
}
