import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry } from "./entry.ts";
import { globMatcher, isUsableGlob, keysOfFile, keysOfGlob } from "./globs.ts";
import { specWarnings } from "./spec-warnings.ts";

const matchesGlob = (glob, path) => globMatcher([glob])(path);

test.each([
  ["*.ts", "a/b/C.TS", "a.tsx"],
  ["src/*.ts", "src/a.ts", "src/a/b.ts"],
  ["src/*", "src/a.ts", "src/a/b.ts"],
  ["/src/**/*.{ts, tsx}", "src/a.tsx", "lib/src/a.ts"],
  ["*.{ts,{js,jsx}}", "a.jsx", "a.css"],
  ["**/*.@(ts|tsx)", "a/b.tsx", "a/b.js"],
  ["db/migrations", "db/migrations/1.sql", "db/migrations.ts"],
  ["migrations/", "db/migrations/1.sql", "db/1.sql"],
  ["app/(auth)/**", "app/(auth)/a.tsx", "app/auth/a.tsx"],
  ["app/[id]/*.ts?", "app/[id]/a.tsx", "app/x/a.tsx"],
  ["v[0-9].md", "v1.md", "va.md"],
  ["src\\**\\*.tsx", "src/a/b.tsx", "a/b.tsx"],
  ["([a-z]+)+.sql", "(a+)+.sql", `${"a".repeat(200)}.ts`],
  ["**/*a*a*/**/*a*a*/**/*a*a*b", "aa/aa/aab", `${"a".repeat(30)}/`.repeat(60)],
])("%s matches %s", (glob, path, other) => {
  expect([matchesGlob(glob, path), matchesGlob(glob, other)]).toEqual([true, false]);
});

test("a file has a key of each glob that matches it", async () => {
  const pathOf = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  const globs = pathOf("**", "*", "a", "b.ts", "*.ts", "{a,b}", "?.md", "[ab]");
  await fc.assert(
    fc.property(globs, pathOf("a", "b", "b.ts", "c.md"), (glob, path) => {
      if (matchesGlob(glob, path)) expect(keysOfGlob(glob).some((key) => keysOfFile(path).includes(key))).toBe(true);
    }),
  );
});

test("an odd item costs no other, and a glob that is left out is a warning", () => {
  const entryOf = (lines) =>
    parseEntry(Buffer.from(`---\r\nname: a\r\ndescription: b\r\n${lines.join("\r\n")}\r\n---\r\n`));
  const entry = entryOf([
    "paths:",
    "- a/**",
    "-",
    `- "${"{a,b}".repeat(7)}"`,
    "negative_examples:",
    "- Error: no table",
    "- 404",
    "-",
  ]);
  expect(entry.traits).toMatchObject({ paths: ["a/**"], negativeExamples: ["Error: no table", "404"] });
  expect(specWarnings(entry, "a").map(({ key }) => key)).toEqual(["paths"]);
  expect(entryOf([`paths: '"*.{a,b}", "c/"'`]).traits.paths).toEqual(["*.{a,b}", "c/"]);
  expect(isUsableGlob("{a,a}".repeat(26))).toBe(false);
});
