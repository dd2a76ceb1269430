import assert from "node:assert/strict";
import { findKeys } from "../../../shared/checks/keys.ts";
import { findWarnings } from "../../../shared/checks/warnings.ts";
import { parseEntry } from "../../../shared/records/entry.ts";

export const tokens = [
  ...'[ ] ]( ( ) < > [a]: a a.md ../ / # ? % %20 " ` ``` ~~~ - \\n sk- ghp_ AKIA xoxb- sluice_ 12345678-'.split(" "),
  ..."\u200b \u200d \ufe0f \u{e0067} \u{e007f} 🏴 é \u2028".split(" "),
  ...["-----BEGIN PRIVATE KEY-----", "Comment: ", "Comment: a\n", " ", "    ", "\t", "\n", "\n\n"],
];

const KEY = `ghp_${"Zq7xK2mP9vR4tW8n".repeat(3)}`;
const entry = parseEntry(Buffer.from("---\nname: a\ndescription: B.\n---\n"));

function findingsIn(text) {
  const files = [{ path: "a.md", bytes: Buffer.from(text) }];
  // That check goes by a file's size, which its line ends change.
  return [...findKeys(files), ...findWarnings(files, "SKILL.md", entry, "a")].filter(
    ({ check }) => check !== "unshown",
  );
}

export function check(noise) {
  const text = `${noise.replace(/^\ufeff+|\r/g, "")}\n${KEY}`;
  const findings = findingsIn(text);
  const lines = text.split("\n").length;
  assert(
    findings.every(({ line }) => line >= 1 && line <= lines),
    "A finding is outside the file",
  );
  assert(
    findings.some(({ check }) => check === "secret"),
    "The key was missed",
  );
  assert.deepEqual(findingsIn(`\ufeff${text.replaceAll("\n", "\r\n")}`), findings);
}
