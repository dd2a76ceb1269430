import type { Contender, Finding, Theft } from "../api/checks.ts";
import { LIMITS } from "../limits.ts";
import type { Entry } from "../records/entry.ts";
import type { SnapshotFile } from "../records/snapshot.ts";
import { specWarnings } from "../records/spec-warnings.ts";
import { clip, oneLine } from "../text.ts";
import { findInvisible } from "./invisible.ts";
import { findBrokenLinks, placesOf } from "./links.ts";
import { FINDINGS_PER_FILE, textOf } from "./text-files.ts";

/** What an author should look at, though it stops nothing. */
export function findWarnings(
  files: readonly SnapshotFile[],
  entryFile: string,
  entry: Entry,
  folder: string,
): Finding[] {
  const places = placesOf(files.map(({ path }) => path));
  const departures = specWarnings(entry, folder).map(
    ({ key, message }): Finding => ({ check: "spec", file: entryFile, line: entry.lines[key] ?? 1, message }),
  );
  return departures.concat(
    files.flatMap((file) => {
      const text = textOf(file) ?? "";
      const links = /\.(?:md|markdown)$/i.test(file.path) ? findBrokenLinks(file.path, text, places) : [];
      return [...findInvisible(file.path, text), ...links];
    }),
  );
}

export const keptExamples = ({ examples }: Pick<Entry, "examples">): string[] =>
  examples.slice(0, LIMITS.examples).map((example) => clip(oneLine(example), LIMITS.exampleChars));

export const contenderOf = (name: string, entry: Entry): Contender => ({
  name,
  description: entry.description,
  examples: keptExamples(entry),
});

export const theftFindings = (thefts: Theft[], file: string, line = 1): Finding[] =>
  thefts.slice(0, 2 * FINDINGS_PER_FILE).map(({ from, prompt }) => ({
    check: "theft",
    file,
    line,
    message: `This description would outrank ${from} for its own example "${prompt}"; narrow it`,
  }));
