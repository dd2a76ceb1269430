import { expect, test } from "vitest";
import { liveVersion, rollbackTarget } from "./live.ts";

/** A letter publishes that content, a digit rolls back to that version, and `-` removes. */
function historyOf(steps) {
  const history = { versions: [], isRemoved: false };
  for (const step of steps) {
    const restored = history.versions[step - 1];
    if (step !== "-") {
      history.versions.push({
        version: history.versions.length + 1,
        snapshot: restored?.snapshot ?? step,
        restores: restored ? (restored.restores ?? restored.version) : null,
        followsRemoval: history.isRemoved,
      });
    }
    history.isRemoved = step === "-";
  }
  return history;
}

test.each([
  ["abc", "", 3, 2],
  ["abc", "c", 2, 1],
  ["abc", "b", 3, 1],
  ["abc2", "", 4, 1],
  ["abc13", "", 5, 4],
  ["abc13", "c", 4, undefined],
  ["abc1d2", "b", 4, undefined],
  ["ab1", "a", undefined, undefined],
  ["aba", "a", 2, undefined],
  ["ab-", "", undefined, 2],
  ["ab-2", "b", undefined, undefined],
  ["ab-c", "c", undefined, undefined],
])("after %s, with [%s] revoked, %s is live and a rollback goes to %s", (steps, revoked, live, target) => {
  const ask = (question) => question(historyOf(steps), (snapshot) => revoked.includes(snapshot))?.version;
  expect([ask(liveVersion), ask(rollbackTarget)]).toEqual([live, target]);
});
