// The most memory that the shim adds to real Pi, with a cache and in the session that first fills it.
import assert from "node:assert/strict";
import path from "node:path";
import { ROOT } from "../../../test/support/files.ts";
import { figure, median, verdict } from "../measure.ts";
import { firstPrompt, firstSync, hasOffers } from "./growth.ts";

const TARGET_MEGABYTES = 150;
const ROUNDS = 3;

async function peaksOf(checkout, root, prompt, env) {
  const extensions = [path.join(checkout, "shim/sluice.ts")];
  // Pi compiles an extension once, which is no part of a sync.
  await firstPrompt(`${root}-compiling`, prompt, { extensions });
  const cold = await firstSync(root, prompt, { extensions, env });
  const warm = await firstPrompt(root, prompt, { extensions, env });
  assert.ok(hasOffers(warm));
  return { cold, warm: warm.megabytes };
}

/** `other` is a second checkout, whose shim is measured in turn against the same Worker. */
export async function measureMemory({ worker: { env }, prompts: [prompt], folder }, other) {
  const rounds = [];
  for (let n = 0; n < ROUNDS; n++) {
    const at = (side) => path.join(folder, `memory-${n}-${side}`);
    rounds.push({
      bare: (await firstPrompt(at("bare"), prompt, { extensions: [] })).megabytes,
      ours: await peaksOf(ROOT, at("ours"), prompt, env),
      other: other && (await peaksOf(other, at("other"), prompt, env)),
    });
  }
  const bare = median(rounds.map((round) => round.bare));
  for (const [cache, when] of Object.entries({ warm: "with its cache", cold: "in its first sync" })) {
    const addedBy = (side) => rounds.map((round) => round[side][cache] - bare);
    const listed = (side) => addedBy(side).map(figure).join(", ");
    verdict(
      Math.max(...addedBy("ours")) <= TARGET_MEGABYTES,
      `the shim, ${when}, adds ${listed("ours")} MB to Pi's ${figure(bare)}; the target is ${TARGET_MEGABYTES}`,
    );
    if (other) console.log(`       the other checkout adds ${listed("other")} MB`);
  }
}
