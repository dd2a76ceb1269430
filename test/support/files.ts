import fs from "node:fs";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const BIN = path.join(ROOT, "node_modules/.bin");
export const supportFile = (name) => path.join(import.meta.dirname, name);

/** Writes files by relative path. A value is text, bytes, `{ link }`, `{ script }` for an executable, or JSON. */
export function writeTree(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (typeof content === "string" || content instanceof Uint8Array) fs.writeFileSync(file, content);
    else if (content.link) fs.symlinkSync(content.link, file);
    else if (content.script) fs.writeFileSync(file, content.script, { mode: 0o755 });
    else fs.writeFileSync(file, JSON.stringify(content, null, 1));
  }
  return root;
}

export const skill = (name, description = `About ${name}.`, body = `The body of ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;

/** Skills that share no word with any test's prompt, to make a pool large enough to be ranked. */
export const fillerSkills = (count, folder = "") =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `${folder}filler-${n}/SKILL.md`,
      skill(`filler-${n}`, `Concerning topic${n}a and topic${n}b.`, `Filler text${n}.`),
    ]),
  );

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
