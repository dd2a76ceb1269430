// How many real skills use a placeholder, and what becomes of each.
import { findWarnings } from "../../shared/checks/warnings.ts";
import { splitDocument } from "../../shared/records/document.ts";
import { entryIn } from "../../shared/records/entry.ts";
import { layOut } from "../../shim/catalog/snapshot-layout.ts";
import { dataFolder, readRows } from "./data.ts";

/** Written apart from the product's own patterns, so that a form which they miss shows here. */
const FORMS = {
  $ARGUMENTS: /\$\{?ARGUMENTS\b/,
  "The skill's folder, as an agent fills it in": /CLAUDE_SKILL_DIR|(?<!\$)\{baseDir\}/,
  "The plugin's root": /\$\{?CLAUDE_PLUGIN_ROOT/,
  "The skill's folder, by convention": /\$\{?SKILL_(?:DIR|ROOT|PATH)\b|\{skill[_-]?(?:dir|path|root)\}/,
  "The session's facts, or a command's output":
    /\$\{?CLAUDE_(?:SESSION_ID|PROJECT_DIR|PLUGIN_DATA|EFFORT)|(?:^|\s)!`\S/,
};

const bodyOf = (bytes) => splitDocument(bytes).body;
/** A variable that the skill itself sets needs no filling in. */
const withoutOwnVariables = (body) =>
  body.replace(/SKILL_(?:DIR|ROOT|PATH)|skill_(?:dir|path|root)/g, (name) =>
    new RegExp(`\\b${name} ?=`).test(body) ? "own" : name,
  );

const rows = Object.fromEntries(
  [...Object.keys(FORMS), "Any"].map((form) => [form, { use: 0, work: 0, finding: 0, neither: 0 }]),
);
const skills = readRows(dataFolder(), "skills");
for (const { id, text } of skills) {
  const files = [{ path: "SKILL.md", executable: false, bytes: Buffer.from(text) }];
  const used = Object.keys(FORMS).filter((form) => FORMS[form].test(bodyOf(files[0].bytes)));
  if (used.length === 0) continue;
  const [[served]] = layOut("/cache/skill", [{ name: id, snapshot: "", folder: ".", files }]);
  const left = used.filter((form) => FORMS[form].test(withoutOwnVariables(bodyOf(served.bytes))));
  const isFound = findWarnings(files, "SKILL.md", entryIn(files).entry, id).some(
    ({ check }) => check === "placeholder",
  );
  for (const form of [...used, "Any"]) {
    const isLeft = form === "Any" ? left.length > 0 : left.includes(form);
    rows[form].use++;
    rows[form][!isLeft ? "work" : isFound ? "finding" : "neither"]++;
  }
  if (left.length > 0 && !isFound) console.log(`${id}: ${left.join(", ")} is left as typed, with no finding`);
}
console.log(`${skills.length} skills`);
console.table(rows);
process.exitCode = rows.Any.neither > 0 ? 1 : 0;
