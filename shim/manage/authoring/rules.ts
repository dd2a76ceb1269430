import { matchRules } from "../../../shared/activation/match.ts";
import type { PromptResult } from "../../../shared/api/checks.ts";
import type { Rule } from "../../../shared/records/rules.ts";
import { testPatterns } from "../../lib/patterns.ts";

/** A skill's own keyword rule loads it before the selector runs, so a negative example does not hold it back. */
export async function loadedByRules(rules: Rule[] = [], result: PromptResult): Promise<PromptResult | undefined> {
  if (result.isWanted) return undefined;
  const own = rules.filter(({ inject }) => !inject);
  const { fired } = await matchRules(own, result.prompt, testPatterns);
  const why = "a rule in `autoload.rules` loads it; give the rule a `not`";
  return fired.length > 0 ? { ...result, offer: "full", why, drawnBy: undefined } : undefined;
}
