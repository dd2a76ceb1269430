import * as z from "zod";

/** Bytes of text, each counted once, however many requests carry it. */
const bytes = z.int().nonnegative();

export const Savings = z.object({
  outputBaseline: bytes.describe("Captured tool output, as the agent would have sent it after its own cut."),
  outputAdded: bytes.describe("The receipts in its place, and what was fetched back."),
  skillsBaseline: bytes.describe("The list of the team's skills that the agent would have given each conversation."),
  skillsAdded: bytes.describe("Offers, skill searches, guidance and notes."),
  toolsAdded: bytes.describe("The definitions of the sidecar's and the skills' tools, once for each conversation."),
});
export type Savings = z.infer<typeof Savings>;

export const SAVINGS_FIELDS = Savings.keyof().options;
export const MOST_BYTES_IN_BATCH = 1e10;

/** Claude Code gives its list of skills 1% of the context window: 200,000 tokens, at 4 bytes each. */
export const SKILL_LIST_BYTES = 8000;

export const SavingsReport = z
  .object({
    days: z.array(Savings.extend({ day: z.iso.date() })).describe("Every day of the period, in UTC."),
    total: Savings,
    saved: z.int().describe("The baselines, less all that was added. It can be negative."),
  })
  .meta({ id: "SavingsReport" });
export type SavingsReport = z.infer<typeof SavingsReport>;

export const sumSavings = (all: Partial<Savings>[], most = Infinity): Savings => {
  const sumOf = (field: keyof Savings) => all.reduce((sum, one) => sum + (one[field] ?? 0), 0);
  return Object.fromEntries(SAVINGS_FIELDS.map((field) => [field, Math.min(most, sumOf(field))])) as Savings;
};

export const partsOf = (savings: Savings) =>
  [
    { part: "Tool output", baseline: savings.outputBaseline, added: savings.outputAdded },
    { part: "Skill lists", baseline: savings.skillsBaseline, added: savings.skillsAdded },
    { part: "Sluice's tools", baseline: 0, added: savings.toolsAdded },
  ].map((one) => ({ ...one, saved: one.baseline - one.added }));

export const savedBy = (savings: Savings): number => partsOf(savings).reduce((sum, { saved }) => sum + saved, 0);

export const SAVINGS_METHOD = [
  "Tool output: what the agent would have sent after its own cut, less receipts and all that was fetched back.",
  `Skill lists: the team's names and descriptions once for each conversation, up to ${SKILL_LIST_BYTES / 1000} KB however large the catalog, less offers, searches, guidance and notes. A loaded skill counts on neither side.`,
  "Sluice's tools: their definitions, once for each conversation.",
];
