// A command source with one skill. FAULT in the environment names what it gets wrong.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const { FAULT } = process.env;
const args = process.argv.slice(2);
fs.appendFileSync("calls.log", `${JSON.stringify(args)}\n`);
const hash = (text) => createHash("sha256").update(text).digest("hex");
const page = "11111111-2222-4333-8444-555555555555";
const record = {
  id: `notion_page:${page}`,
  kind: "skill",
  locator: { type: "notion_page", page_id: page, database_id: page, data_source_id: page },
  name: "Q3/Plan",
  alias: "q3%2Fplan",
  description: "Plan the quarter.",
  default_context: true,
  entrypoint: "SKILL.md",
  ref: `skill://${page}/SKILL.md`,
  upstream: { repo: "acme/playbooks" },
  ...(FAULT === "open record" && { colour: "red" }),
};
const content = "---\nname: q3-plan\n---\nThe plan.";
const snapshot_id = `s_${hash(content)}`;
const pinned = {
  record,
  scope: hash("scope"),
  snapshot_id,
  version_id: "1",
  entrypoint: "SKILL.md",
  ref: `${record.ref}?snapshot=${snapshot_id}`,
};

function exportTo(output) {
  const manifest = JSON.stringify({
    format: "ntn-skills",
    version: 2,
    kind: FAULT === "manifest" ? "prompt" : "skill",
    main: "SKILL.md",
  });
  const files = {
    "SKILL.md": FAULT === "other entry" ? "Another." : content,
    ".ntn-skills.json": manifest,
    "docs/a.md": "A.",
  };
  fs.mkdirSync(path.join(output, "docs"), { recursive: true });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(output, name), text);
  if (FAULT === "altered") fs.writeFileSync(path.join(output, "docs/a.md"), "B.");
  if (FAULT === "link") fs.symlinkSync("SKILL.md", path.join(output, "extra"));
  const listed = Object.entries(files).map(([name, text]) => ({
    path: name,
    bytes: text.length,
    hash: hash(text),
    role: "resource",
  }));
  return { ...pinned, operation: "export", files: listed, ...(FAULT === "other snapshot" && { version_id: "2" }) };
}

const coverage = { exhaustive: true, search_index_limited: false, failed_sources: [] };
const replies = {
  list: () => ({
    scope: pinned.scope,
    count: 1,
    records: [record],
    coverage,
    ...(FAULT === "legacy" && { skills: [] }),
  }),
  read: () => ({ ...pinned, content, has_more: false }),
  export: () => exportTo(args.at(-1)),
};

console.error("secret on stderr");
if (FAULT === "hang") setInterval(() => {}, 1000);
else if (FAULT === "flood") process.stdout.write(" ".repeat(17 * 2 ** 20));
else if (FAULT === FAULT?.toUpperCase() && FAULT)
  console.log(JSON.stringify({ ok: false, error: { code: FAULT, message: "secret in a message" } }));
else console.log(JSON.stringify({ ok: true, ...replies[args[0]]() }));
