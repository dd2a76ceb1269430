import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SluiceError } from "../errors.ts";
import { nameOf, parseEntry } from "./entry.ts";
import { isInternal } from "./manual-only.ts";
import { foldName } from "./names.ts";
import { specWarnings } from "./spec-warnings.ts";

const parse = (text) => parseEntry(Buffer.from(text));
const withFields = (fields) => parse(`---\n${fields}\n---\nBody`);
const CLEAN = "---\nname: déploy\ndescription: Ship it, 部署.\n---\n\n# Steps\n\nOne.\n";

test.each([
  ["nothing odd", CLEAN],
  ["a BOM", `\ufeff${CLEAN}`],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["no-break spaces after colons", CLEAN.replaceAll(": ", ":\u00a0")],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["blank lines first", `\ufeff\r\n  \n${CLEAN}`],
  ["trailing spaces", CLEAN.replaceAll("---\n", "--- \t\n").replace("déploy", "déploy  ")],
  ["capitals in keys", CLEAN.replace("name", "Name").replace("description", "DESCRIPTION")],
  ["doubled dashes", `---\n${CLEAN}`],
  ["doubled dashes and a blank line", `---\n\n${CLEAN}`],
  ["no-break spaces after its dashes", CLEAN.replaceAll("---\n", "---\u00a0\n")],
  ["a decomposed accent", CLEAN.normalize("NFD")],
])("a file with %s reads like a clean one", (_, text) => {
  expect(parse(text)).toMatchObject({ declaredName: "déploy", description: "Ship it, 部署.", body: "# Steps\n\nOne." });
});

test.each([
  ["description: Use when: it breaks", "Use when: it breaks"],
  ["description: Use when: it breaks\n  or: it is slow\nlicense: MIT", "Use when: it breaks or: it is slow"],
  ['description: "Fast" builds: a guide', '"Fast" builds: a guide'],
  ["description: `npm ci` fails", "`npm ci` fails"],
  ["description: Good\nargument-hint: [file] [line]", "Good"],
  ["description: |\n  Line: one\n  two\nhint: a: b", "Line: one\ntwo"],
  ["description:\n  Use when: shipping", "Use when: shipping"],
  ["description:\n  Use when: shipping\n  to prod: now", "Use when: shipping to prod: now"],
  ["description: Use when: shipping\n\n  Examples: more", "Use when: shipping Examples: more"],
  ["description: Good\nmetadata:\n  short: Use when: x\n  other: y", "Good"],
  ["description: Triage #123 in #ops", "Triage #123 in #ops"],
  ["description: Good # a comment", "Good"],
  ["description: !important: read first", "!important: read first"],
  ["description: *TODO*", "*TODO*"],
  ["description: Good\nexamples:\n- `npm ci` fails\n- *why*", "Good"],
  ["description: Vite\u00a0! 10\u00a0km", "Vite\u00a0! 10\u00a0km"],
  ["description: |\n  Note\u00a0: un", "Note\u00a0: un"],
  ["description: 3.10", "3.10"],
  ["description:", ""],
])("%j gives the description that its author meant", (fields, description) => {
  expect(withFields(fields).description).toBe(description);
});

test.each([
  ["a comment before it", `<!-- Copyright\n2026 -->\n\n${CLEAN}`],
  ["a title before it", `# Deploy\n\n${CLEAN}`],
  ["a fence around the file", `\`\`\`markdown\n${CLEAN}\`\`\``],
  ["no opening dashes", CLEAN.slice(4)],
  ["four dashes", CLEAN.replaceAll("---", "----")],
  ["long dashes", CLEAN.replaceAll("---", "—")],
])("front matter with %s is read, with a warning that names the cause", (_, text) => {
  const entry = parse(text);
  expect(entry).toMatchObject({ declaredName: "déploy", description: "Ship it, 部署.", body: text.trim() });
  expect(specWarnings(entry, "déploy")[0].message).toMatch(/make `---` the file's first line/);
});

test("a sample in a body is no front matter", () => {
  const sample = "name: other\ndescription: Other.\n";
  const bodies = [
    `# Template\n\n\`\`\`yaml\n${sample}\`\`\``,
    `Write:\n\n---\n${sample}---`,
    "Name: A\nDescription: B\n---",
  ];
  expect(bodies.map((body) => parse(body).fields)).toEqual([{}, {}, {}]);
});

test.each([
  ["paths: **/*.tsx", ["**/*.tsx"]],
  ["paths: *.{ts,tsx}, !*.test.ts # sources", ["*.{ts,tsx}", "!*.test.ts"]],
  ["paths:\n  - **/*.tsx\n  - src/**\n  - !dist/**", ["**/*.tsx", "src/**", "!dist/**"]],
  ["paths:\n- *.ts\n- {src,lib}/**\n- [id]/*.ts\nlicense: MIT", ["*.ts", "{src,lib}/**", "[id]/*.ts"]],
  ['paths: [**/*.{js,jsx}, "a b", src/**,*.md]', ["**/*.{js,jsx}", "a b", "src/**", "*.md"]],
  ["paths: [\n  *.ts,\n  *.js\n]", ["*.ts", "*.js"]],
  ["metadata:\n  paths: **/*.go\n  other: x", ["**/*.go"]],
  ["metadata:\n  paths: |\n    *.go\n    *.mod", ["*.go", "*.mod"]],
  ["globs: *.py", ["*.py"]],
  ["tags: &same [a]\npaths: *same", ["a"]],
  ["paths:\n\u00a0\u00a0-\u00a0'*.rs'", ["*.rs"]],
])("%j gives its globs", (fields, paths) => {
  expect(withFields(fields).traits.paths).toEqual(paths);
});

const FLAG = "disable-model-invocation";

test.each([
  [`${FLAG}: ture`, /neither true nor false/],
  [`${FLAG}:`, /neither true nor false/],
  [`${FLAG}: [true]`, /neither true nor false/],
  [`${FLAG}: \u00a0true`, /no-break/],
  [`${FLAG}:\u00a0true`, /no-break/],
  [`${FLAG}\u202f: true`, /no-break/],
  [`\u00a0${FLAG}: true`, /is indented/],
  [`  ${FLAG}: true`, /is indented/],
  ["disable_model_invocation: true", /keys outside/],
  ["disable\u2011model\u2011invocation: true", /keys outside/],
  ["disableModelInvocation: ture", /neither true nor false/],
  [`\x1b[1m${FLAG}: true\x1b[0m`, /neither true nor false/],
  ["hide: 2", /neither true nor false/],
])("%j is never offered, and says why", (line, warning) => {
  const entry = withFields(`name: a\n${line}\ndescription: B.`);
  expect(entry).toMatchObject({ manualOnly: true, description: "B." });
  expect(specWarnings(entry, "a")[0].message).toMatch(warning);
});

test("a flag that can be read is followed without a warning", () => {
  const entries = ["true", '"True"', "yes", "1", "false", "No", "0"].map((value) =>
    withFields(`name: a\ndescription: B.\n${FLAG}: ${value}`),
  );
  expect(entries.map(({ manualOnly }) => manualOnly)).toEqual([true, true, true, true, false, false, false]);
  expect(entries.flatMap((entry) => specWarnings(entry, "a"))).toEqual([]);
});

test("example prompts are a list, or lines under metadata", () => {
  expect(withFields("examples: [one, two]\nmetadata:\n  examples: |\n    three\n    four").examples).toEqual([
    "one",
    "two",
    "three",
    "four",
  ]);
  expect(withFields("examples:\n  - input: other\nmetadata: text").examples).toEqual([]);
});

test("the name is the front matter's, else the folder's", () => {
  expect(nameOf(withFields("name: PDF_Tools (v2)"), "other")).toBe("pdf-tools-v2");
  expect(nameOf(withFields("name: 007"), "other")).toBe("007");
  expect(nameOf(withFields("description: d"), "My Folder")).toBe("my-folder");
  expect(nameOf(parse("# No front matter"), "代码 审查")).toBe("代码-审查");
  expect(() => nameOf(parse("Text"), "---")).toThrow(/Add a `name`/);
  expect(() => nameOf(parse("Text"), "x".repeat(201))).toThrow(/longer than 200/);
});

test.each([
  ["an empty file", " \n", /is empty/],
  ["UTF-16 with no BOM", Buffer.from("---\nname: a\n---\n", "utf16le"), /Save it as UTF-8/],
  ["Latin-1", Buffer.from("One\r\ntwo\rcafé", "latin1"), /at line 3\. Save it as UTF-8/],
  ["open front matter", "---\nname: a\nBody", /never closed/],
  ["doubled dashes that are left open", "---\n---\nname: a\nBody", /never closed/],
  ["an open bracket", "\n---\nlicense: MIT\nname: [a\n---\n", /not valid YAML near line 4/],
  ["an open quote", '---\ndescription: "a\n---\n', /not valid YAML near line 2/],
  ["a repeated key", "---\nname: a\nname: b\n---\n", /near line 3.*unique/],
  ["a list", "---\n- a\n---\n", /key: value/],
  ["a map for a name", "---\nname:\n  a: b\n---\n", /`name` must be text/],
  ["deep nesting", `---\na: ${"[".repeat(15_000)}\n---\n`, /not valid YAML/],
  ["huge front matter", `---\na: ${"b".repeat(40_000)}\n---\n`, /over 32,768 characters/],
  ["a huge file", "a".repeat(2 ** 20 + 1), /limit of 1 MiB/],
])("%s is refused with the cause", (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test("departures from the specification are warnings", () => {
  expect(specWarnings(withFields("name: ok\ndescription: Fine.\nmetadata:\n  a: b"), "ok")).toEqual([]);
  const odd = `name: Odd Name\ndescription: ${"d".repeat(1025)}\nmetadata:\n  a: 1\nallowed-tools: [a]\ncompatibility: 1\ncolour: x`;
  expect(specWarnings(withFields(odd), "odd").map(({ message }) => message.split(" ").slice(0, 2).join(" "))).toEqual([
    "`name` differs",
    "`name` is",
    "`description` is",
    "`metadata` is",
    "`allowed-tools` is",
    "`compatibility` is",
    "`allowed-tools` is",
    "keys outside",
  ]);
});

test("any text is read or refused, and never crashes the parser", () => {
  const piece = fc.constantFrom(
    "---\n",
    "name: ",
    "description: ",
    ": ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    '"',
    "*a",
    "&a ",
    "!",
    "|",
    "x",
    "\r",
    "? ",
  );
  return fc.assert(
    fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
      try {
        expect(typeof withFields(pieces.join("")).description).toBe("string");
      } catch (error) {
        expect(error).toBeInstanceOf(SluiceError);
      }
    }),
    { numRuns: 2000 },
  );
});

test("a folded name folds to itself", () => {
  return fc.assert(fc.property(fc.string({ unit: "binary" }), (text) => foldName(foldName(text)) === foldName(text)));
});

test.each([
  ["disable-model-invokation: true", { manualOnly: true }],
  ["enable-model-invocation: true", { manualOnly: false }],
  ["when_to_use: fixing #123 bugs", { whenToUse: "fixing #123 bugs" }],
  ["paths: “src/*.ts”", { traits: { paths: ["src/*.ts"] } }],
  ["autoload:\n  rules: {match: {contains: 1.10}}", { traits: { rules: [{ match: [{ contains: ["1.10"] }] }] } }],
])("%j is read as it was meant, after an invisible first character too", (field, meant) => {
  expect(parseEntry(Buffer.from(`\u200b---\nname: a\n${field}\n---\nText`))).toMatchObject(meant);
});

test("a skill is internal however that is typed, unless it clearly is not", () => {
  const internal = (field) => isInternal(parseEntry(Buffer.from(`---\n${field}\n---\nText`)).fields);
  const yes = [
    "metadata: {Internal: 1}",
    "metadata: {internal: ture}",
    "metadata:\ninternal: true",
    "metadata.internal: yes",
  ];
  const no = ["metadata: {internal: no}", "metadata: {internal: {owner: a}}", "internal: notes"];
  expect([...yes, ...no].filter(internal)).toEqual(yes);
});

test.each([
  ["description: Ship the C # code", "`description` ends at its `#`"],
  ["description: Good\nwhen_to_use:\n  deploys: always", "`when_to_use` is neither text nor a list"],
])("what is dropped from %j has a warning", (lines, warning) => {
  const entry = parseEntry(Buffer.from(`---\nname: ship\n${lines}\n---\nBody`));
  expect(specWarnings(entry, "ship").map(({ message }) => message)).toEqual([expect.stringContaining(warning)]);
});
