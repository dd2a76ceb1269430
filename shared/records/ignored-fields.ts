// Other agents' fields that Sluice does not act on, and without which a skill does something else.
import { fieldsIn, flagOf } from "./manual-only.ts";

interface Ignored {
  /** What happens in its place. */
  effect: string;
  /** Whether a value asks for what happens anyway. */
  isIdle?(value: unknown): boolean;
}

const isOneOf =
  (...words: string[]) =>
  (value: unknown) =>
    words.includes(String(value).toLowerCase());
const isOff = (value: unknown) => flagOf(value) === false;
const IN_CONVERSATION = "the skill runs in the conversation, and not in a subagent";

/** By key in lower case without its punctuation. */
const IGNORED = new Map<string, Ignored>([
  ["allowedtools", { effect: "no tool is approved ahead, and none is kept from the skill" }],
  ["disallowedtools", { effect: "the skill can use every tool" }],
  ["context", { effect: IN_CONVERSATION, isIdle: (value) => !isOneOf("fork")(value) }],
  ["agent", { effect: IN_CONVERSATION }],
  ["background", { effect: IN_CONVERSATION, isIdle: isOff }],
  ["model", { effect: "the session's model runs the skill", isIdle: isOneOf("inherit") }],
  ["effort", { effect: "the session's effort applies" }],
  ["hooks", { effect: "its hooks do not run, so they check and block nothing" }],
  ["shell", { effect: "commands run in the agent's own shell", isIdle: isOneOf("bash") }],
  ["alwaysapply", { effect: "the skill is offered when it fits; see `selection.alwaysAllowed`", isIdle: isOff }],
  ["triggers", { effect: "put such phrases in `when_to_use` or `examples`" }],
  ["notfor", { effect: "put such prompts in `negative_examples`" }],
]);

/** No agent acts on these under `metadata`, so only the top level counts. `fault` is absent if nothing changes. */
export const ignoredFieldsIn = (fields: Record<string, unknown>): { key: string; fault?: string }[] =>
  fieldsIn(fields).flatMap(({ key, plain, value, isNested }) => {
    const ignored = isNested ? undefined : IGNORED.get(plain);
    if (!ignored) return [];
    const isIdle = value === null || value === "" || ignored.isIdle?.(value);
    return { key, fault: isIdle ? undefined : `is ignored: ${ignored.effect}` };
  });
