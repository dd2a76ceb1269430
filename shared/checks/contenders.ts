// A record as it would stand among others, and the findings about that.
import type { CheckResult, Contender, Finding, PromptResult } from "../api/checks.ts";
import { signatureOf } from "../ranking/signature.ts";
import type { Entry } from "../records/entry.ts";
import { isAdvertisable, type Kind } from "../records/kinds.ts";
import { keptPrompts } from "../records/trait-fields.ts";
import { FINDINGS_PER_FILE } from "./text-files.ts";

export const contenderOf = (name: string, { kind, entry }: { kind: Kind; entry: Entry }): Contender => ({
  name,
  description: entry.description,
  examples: keptPrompts(entry.examples),
  negativeExamples: entry.traits.negativeExamples,
  paths: entry.traits.paths,
  signature: signatureOf(entry),
  manualOnly: !isAdvertisable({ kind, ...entry }),
});

const COPIES_NAMED = 3;

/** The near copies of one record, and the prompts that it would take. */
export function overlapFindings(
  { copies, thefts }: Pick<CheckResult, "copies" | "thefts">,
  file: string,
  line = 1,
): Finding[] {
  const names = [...new Set(copies.map(({ of }) => of))];
  const named = names.slice(0, COPIES_NAMED).join(", ") + (names.length > COPIES_NAMED ? " and others" : "");
  const copy = `This is a near copy of ${named}; keep one, or say in each description what sets it apart`;
  return [
    ...(names.length > 0 ? [{ check: "copy", file, line, message: copy } as const] : []),
    ...thefts.slice(0, 2 * FINDINGS_PER_FILE).map(
      ({ from, prompt, why }): Finding => ({
        check: "theft",
        file,
        line,
        message: `This description would outrank ${from} for its own example "${prompt}" (${why}); narrow it`,
      }),
    ),
  ];
}

const OFFERS = { full: "is offered", name: "is offered by name only", none: "is not offered" };

/** What became of a skill, to follow its name: "is not offered: billing wins (matches invoice)". */
export function describeOutcome({ offer, why, ahead: [winner] }: PromptResult): string {
  if (!winner) return `${OFFERS[offer]} (${why})`;
  if (offer === "full") return `comes after ${winner.name} (${winner.why})`;
  return `${OFFERS[offer]} (${why}), and ${winner.name} wins (${winner.why})`;
}
