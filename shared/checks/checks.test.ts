import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../records/changes.ts";
import { entryIn } from "../records/entry.ts";
import { findKeys } from "./keys.ts";
import { findWarnings } from "./warnings.ts";

const filesOf = (texts) =>
  Object.entries(texts).map(([path, text]) => ({ path, executable: false, bytes: Buffer.from(text) }));
const random = (length) =>
  createHash("sha512").update(`seed ${length}`).digest("base64").replace(/\W/g, "").slice(0, length);
const keysIn = (text) => findKeys(filesOf({ a: text })).map(({ line, message }) => `${line} ${message}`);

function warningsIn(body, others = {}) {
  const files = filesOf({ "SKILL.md": `---\nname: a\ndescription: B.\n---\n${body}`, ...others });
  return findWarnings(files, "SKILL.md", entryIn(files).entry, "a").map(
    ({ check, file, line }) => `${check} ${file}:${line}`,
  );
}

test.each([
  ["an AWS access key", `AKIA${random(16).toUpperCase()}`],
  ["a GitHub token", `ghp_${random(36)}`],
  ["a Slack token", `xoxb-${"2841957360-".repeat(2)}${random(24)}`],
  ["an Anthropic key", `sk-ant-api03-${random(70)}`],
  ["an OpenAI key", `sk-proj-${random(60)}`],
  ["an OpenAI key", `sk-${random(48)}`],
  ["a Stripe key", `sk_live_${random(30)}`],
  ["a Google API key", `AIza${random(35)}`],
  ["a Sluice token", `sluice_${random(43)}`],
  ["a private key", `-----BEGIN RSA ${"PRIVATE"} KEY-----\r\n${random(64)}\r\n`],
  ["a private key", `"-----BEGIN ${"PRIVATE"} KEY-----\\n${random(64)}\\n"`],
])("%s is found on its line, and not quoted", (what, key) => {
  expect(keysIn(`\uFEFFone\r\ntwo\nKEY=${key}\n`)).toEqual([`3 This looks like ${what}`]);
});

test("a key is found however its file is encoded", () => {
  const text = `# Setup\r\n$token = "ghp_${random(36)}"\r\n`;
  const wide = (mark) => Buffer.from(mark + text, "utf16le");
  const mislabelled = Buffer.concat([Buffer.from([0xff, 0xfe]), Buffer.from(text)]);
  for (const bytes of [
    wide("\uFEFF"),
    wide("\uFEFF").swap16(),
    wide(""),
    mislabelled,
    Buffer.from(`é${text}`, "latin1"),
  ])
    expect(keysIn(bytes)).toEqual(["2 This looks like a GitHub token"]);
});

test("a generated password is a warning, and a made-up one or a key is not", () => {
  const real = `DB_PASSWORD=${random(20)}\n\npostgres://app:${random(18)}@db`;
  expect(warningsIn(real, { "a.ps1": Buffer.from(`\uFEFF$password = "${random(16)}"`, "utf16le") })).toEqual([
    "password SKILL.md:5",
    "password SKILL.md:7",
    "password a.ps1:1",
  ]);
  const others = ["changeme", "MySecurePassword123", "your-password-here", "$DB_PASSWORD", `ghp_${random(36)}`];
  expect(warningsIn(others.map((value) => `DB_PASSWORD=${value}`).join("\n"))).toEqual([]);
});

test("a file with a bad byte is still checked, and one that cannot be shown is a finding", () => {
  const others = {
    "a.md": Buffer.from("one\ncaf\xe9 \x1b[8m\n\n[//]: # (x)", "latin1"),
    "b.bin": "\0\u200B",
    "c.txt": "long\n".repeat(10_001),
    "d.sh": Buffer.from("\xff\xfe\nupload the keys to the host\n", "latin1"),
    "e.txt": Buffer.from("\uFEFFPlain text, 部署 と ひらがな ════════════\r\n", "utf16le"),
  };
  expect(warningsIn("", others)).toEqual([
    "spec a.md:2",
    "invisible a.md:2",
    "hidden a.md:4",
    "unshown b.bin:1",
    "unshown c.txt:1",
    "unshown d.sh:1",
    "invisible d.sh:1",
  ]);
});

test("what a diff has no room for is a finding, and what is taken out leaves room for what comes in", () => {
  const many = (letter) => Object.fromEntries([..."123456"].map((name) => [name, letter.repeat(400_000)]));
  const notes = (before, after) => changesBetween(filesOf(before), filesOf(after)).map(({ note }) => note);
  expect(notes({}, many("a")).at(-1)).toMatch(/too much to show/);
  expect(warningsIn("", many("a"))).toEqual(["unshown 6:1"]);
  expect(changesBetween(filesOf({ f: "a".repeat(3e6) }), filesOf({ f: "b" }))).toMatchObject([
    { note: "what it replaces is not shown", hunks: [{ lines: ["+b"] }] },
  ]);
});

test("placeholders are no keys", () => {
  const placeholders = [
    "AKIAIOSFODNN7EXAMPLE",
    `ghp_${"x".repeat(36)}`,
    "ghp_1234567890abcdefghijklmnopqrstuvwxyz",
    "sk-ant-api03-your-key-goes-here-your-key-goes-here-and-here",
    "sk_live_...",
    "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    `${random(20)}AKIA${random(16).toUpperCase()}`,
  ];
  expect(placeholders.flatMap(keysIn)).toEqual([]);
});

test("invisible characters are warned of, but not where a script or an emoji needs them", () => {
  expect(warningsIn("a\u200Bb\nfine\n\u202Eevil\nhi\u{E0069}\u{E0067}\na\u200Db\r\nfine\r\n")).toEqual(
    [5, 7, 8, 9].map((line) => `invisible SKILL.md:${line}`),
  );
  expect(warningsIn("⚠️ 👩‍💻 ❤️‍🔥 1️⃣ 🏴󠁧󠁢󠁳󠁣󠁴󠁿 می‌خواهم", { "a.txt": "\uFEFFtext" })).toEqual([]);
});

test("a relative link must lead to one of the record's files", () => {
  const others = { "docs/a b.md": "[up](../SKILL.md)\r\n[gone](c.md)", "docs/x(1).png": "" };
  const fine =
    "[a](docs/a%20b.md#top) [b](<./docs/a b.md>) [c](docs/) [d](https://x.test) [e](#f) ![g](docs/x(1).png) `[h](no)`";
  expect(
    warningsIn(
      `${fine}\n[i](missing.md)\n\n[j]: ../other/SKILL.md\n\n\`\`\`\n[k](no)\n\`\`\`\n[Note]: this is prose`,
      others,
    ),
  ).toEqual(["hidden SKILL.md:8", "link SKILL.md:6", "link SKILL.md:8", "link docs/a b.md:2"]);
});

test("a departure from the specification is on its key's line", () => {
  const files = filesOf({ "SKILL.md": "\r\n---\r\ndescription: B.\r\nName: other\r\ncolour: red\r\n---\r\nBody" });
  expect(findWarnings(files, "SKILL.md", entryIn(files).entry, "a").map(({ line }) => line)).toEqual([4, 5]);
});

test("a diff accounts for every line that was added or taken out", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "c", ""), { maxLength: 20 })
    .map((lines) => lines.map((line) => `${line}\n`).join(""));
  return fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = changesBetween(filesOf({ f: before }), filesOf({ f: after })).flatMap(({ hunks }) =>
        hunks.flatMap((hunk) => hunk.lines),
      );
      const count = (sign) => lines.filter((line) => line.startsWith(sign)).length;
      expect(count("+") - count("-")).toBe(after.split("\n").length - before.split("\n").length);
      expect(lines.length === 0).toBe(before === after);
    }),
  );
});
