import { expect, test } from "vitest";
import { changesIn } from "../../agents/file-changes.ts";
import { refusalOf } from "./marker-guard.ts";

const MARKER = "[REDACTED:password]";
const refusal = (tool, input) =>
  refusalOf(changesIn(tool, input, "/project"), (path) => (path === "/project/has it.md" ? `a ${MARKER}` : "plain"));

test.each([
  ["write", "write", (path, content) => ({ path, content })],
  ["Pi's edit", "edit", (path, newText) => ({ path: `@${path}`, edits: [{ oldText: "a", newText }] })],
  ["replace", "edit", (path, new_string) => ({ path, old_string: "a", new_string })],
  ["patch", "edit", (path, text) => ({ path, edits: [{ op: "update", diff: `@@\n-a\n+${text}` }] })],
  ["hashline", "edit", (path, text) => ({ input: `[x#1A2B]\nPUT 1.=1:\n+b\n[${path}#3C4D]\nPUT 1.=1:\n+${text}` })],
  [
    "apply_patch",
    "edit",
    (path, text) => ({ input: `*** Begin Patch\n*** Add File: x\n+b\n*** Update File: ${path}\n@@\n-a\n+${text}` }),
  ],
  [
    "sloppy",
    "edit",
    (path, text) => ({ input: `<SM:EDIT path="${path}">\n<SM:FIND>\na\n</SM:FIND>\n<SM:PUT>\n${text}\n</SM:PUT>` }),
  ],
  ["ast_edit", "ast_edit", (path, out) => ({ paths: [path], ops: [{ pat: "a", out }] })],
])("%s may write a marker only to a file that holds it", (_, tool, call) => {
  expect(refusal(tool, call("app.env", MARKER))).toContain(`${MARKER}, which /project/app.env does not hold`);
  expect(refusal(tool, call("has it.md", "[REDACTED:jwt]"))).toContain("[REDACTED:jwt]");
  expect(refusal(tool, call("has it.md", MARKER))).toBeUndefined();
  expect(refusal(tool, call("app.env", "[REDACTED] by hand"))).toBeUndefined();
});

test("a patch that names no file is refused, and a call that writes none is not", () => {
  expect(refusal("edit", { input: `+${MARKER}` })).toContain("the file does not hold");
  expect(refusal("write", { path: "xd://context_search", content: MARKER })).toBeUndefined();
  expect(refusal("bash", { command: `grep -F '${MARKER}' .` })).toBeUndefined();
});
