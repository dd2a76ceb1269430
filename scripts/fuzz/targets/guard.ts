// The commands are only parsed and judged. None is ever run.
import assert from "node:assert/strict";
import path from "node:path";
import { workerData } from "node:worker_threads";
import { judgeCall } from "../../../shim/features/codebase/guard/judge.ts";
import { writeTree } from "../../../test/support/files.ts";

export const tokens = [
  ...["cat ", "head ", "sed -i ", "sed -n 1p ", "perl -pi -e ", "rg ", "grep -r ", "echo ", "tee ", "cat -"],
  ...["if ", "then ", "fi", "for a in ", "do ", "done", "case a in ", "esac", "[[ ", " ]]", "time ", "! ", "coproc "],
  ..."src/a.ts src a/ a n 1 - = , .. * ~ ; | && & > < 2>&1 << <<E <<< E # \\ ' \" ` $ $' $a".split(" "),
  ..."( ) { } [ ] $( $(( $[ <( @( a=( a[ ')' \\) \\} ${".split(" "),
  ...["where is the login", " ", "\n", "\\\n", "\0"],
];

const cwd = writeTree(path.join(workerData.scratch, "project"), { "src/a.ts": "" });

export function check(text) {
  assert([undefined, "read", "write", "search"].includes(judgeCall("bash", { command: text }, cwd)?.detour));
  assert.equal(judgeCall("bash", { command: `cd src\n${text}` }, cwd), undefined);
  for (const call of [{ pattern: text }, { pattern: "where is the login", path: text }]) {
    assert([undefined, "search"].includes(judgeCall("grep", call, cwd)?.detour));
  }
}
