import { expect, test } from "vitest";
import { splitExclusions } from "./exclusions.ts";

test.each([
  "Tune Postgres. Do not use for MySQL.",
  "Tune Postgres, not for MySQL",
  "Tune Postgres but not for MySQL",
  "Tune Postgres. Do **not** use this skill for MySQL.",
  "Tune Postgres. Shouldn’t be used for MySQL.",
  "Tune Postgres. It does not cover MySQL.",
  "Tune Postgres.\nWhen NOT to use: MySQL",
  "Tune Postgres. SKIP: MySQL",
  "Not suitable for MySQL; use when you tune Postgres",
  "Not for MySQL, use for Postgres",
  "- Do not use for MySQL\n- Use when you tune Postgres",
  "Do not use for:\n\n* MySQL\n\nTune Postgres.",
  "Tune Postgres. Don't use for others (e.g. MySQL).",
])("%j is for Postgres and not for MySQL", (text) => {
  const { included, excluded } = splitExclusions(text);
  expect([included.match(/Postgres|MySQL/g), excluded.join().match(/Postgres|MySQL/g)]).toEqual([
    ["Postgres"],
    ["MySQL"],
  ]);
});

test.each(["Use when workflows don't trigger on forks.", "For images that do not load in Safari."])(
  "%j excludes nothing",
  (text) => {
    expect(splitExclusions(text)).toEqual({ included: text, excluded: [] });
  },
);
