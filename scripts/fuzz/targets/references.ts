import assert from "node:assert/strict";
import { beforeUnspacedProse, findReferences } from "../../../shared/activation/references.ts";
import { blankCode } from "../../../shared/blank-code.ts";

export const tokens = [
  ..."$ $a $team/a a B 1 @ @team @3 @latest % %2F %ff . - _ / ' 's \" * \\ , ) 文 é \u0301 😀".split(" "),
  ...["`", "```", "~~~", ">", "- ", "1. ", " ", "    ", "\t", "\n", "\n\n", "\r"],
];

const namesIn = (prompt) => findReferences(prompt).map(({ text }) => text);

export function check(prompt) {
  assert.equal(blankCode(prompt).length, prompt.length);
  const references = findReferences(prompt);
  let end = 0;
  for (const reference of references) {
    assert(reference.start >= end, "References overlap");
    for (const { text, start } of [reference, ...beforeUnspacedProse(reference)]) {
      assert(prompt.startsWith(text, start), "A reference is not where it says");
    }
    end = reference.start + reference.text.length;
  }
  const names = references.map(({ text }) => text);
  if (!prompt.includes("\r")) assert.deepEqual(namesIn(prompt.replaceAll("\n", "\r\n")), names);
}
