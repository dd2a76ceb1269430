import * as fc from "fast-check";
import { expect, test } from "vitest";
import { blankCode } from "../blank-code.ts";
import { findReferences } from "./references.ts";

const found = (prompt) =>
  findReferences(prompt).map(({ name, namespace }) => (namespace ? `${name}@${namespace}` : name));

test.each([
  ["$a then $b-c.", ["a", "b-c"]],
  ['($a), "$b", **$c**, $d\'s and $e...', ["a", "b", "c", "d", "e"]],
  ["$My_Skill $node.js $3d-games", ["my-skill", "node-js", "3d-games"]],
  ["$a@team. $DEBUG@Team", ["a@team", "debug@team"]],
  ["请用$代码审查，谢谢", ["代码审查"]],
  ["$HOME $AWS_S3 $5 $5.00 $1,000", []],
  ["a$b \\$c $$d $e/f/g $HOME/x $g=1 $h(x) $i->j $ k", []],
  ["`$a` ``x ` $b`` $c", ["c"]],
  ["a lone ` then $a", ["a"]],
  ["one ` here\n\n$a and one ` here", ["a"]],
  ["```sh\n$a\n~~~\n$b\n```\n$c", ["c"]],
  ["````\r\n```\r\n$a\r\n````\r\n$b", ["b"]],
  ["```$a``` $b\n$c", ["b", "c"]],
  ["1. ```sh\n   $a\n\n   $b\n   ```\n$c", ["c"]],
  ["look:\n\n    echo $a\n\n- item\n\n    use $b", ["b"]],
  ["use $a—please", ["a"]],
  ["$team/a $b/$c $Q3%2FPlan@notion", ["a@team", "b", "c", "q3-plan@notion"]],
  ["$a:b, $c: d, $e:$f $g:https://x.example $h@team:now $i::j $A:B", ["a-b", "c", "e", "f", "g", "h@team", "i"]],
  ["$a\n~~~\n$b", ["a"]],
])("%j names %j", (prompt, names) => {
  expect(found(prompt)).toEqual(names);
});

test.each([
  ["$a@team@3.", { name: "a", namespace: "team", version: 3 }],
  ["word$a@team@latest", { name: "a", namespace: "team", version: "latest" }],
  [`$a@${"0f".repeat(16)}@notion`, { namespace: "notion", id: "0f".repeat(16) }],
  ["$a@local%3A%2Fmy%20skills%2Fa%2FSKILL.md@local,", { namespace: "local", id: "local:/my skills/a/SKILL.md" }],
])("%j is a full identity", (prompt, wanted) => {
  expect(findReferences(prompt)).toMatchObject([wanted]);
});

test("every reference is where it says it is, and blanking moves nothing", () => {
  const piece = fc.constantFrom("$", "a", "B", "`", "```", "~~~", "\n", " ", "@", ".", "\\", "😀", "文", "-");
  return fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const prompt = pieces.join("");
      expect(blankCode(prompt)).toHaveLength(prompt.length);
      for (const { text, start } of findReferences(prompt)) expect(prompt.startsWith(text, start)).toBe(true);
    }),
    { numRuns: 2000 },
  );
});
