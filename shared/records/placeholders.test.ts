// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are other agents' placeholders
import { expect, test } from "vitest";
import { follow, mentionsIn } from "./mentions.ts";
import { bodyStart, describeArguments, fillArguments, fillFolders } from "./placeholders.ts";

const there = new Set(["/p/skills/a", "/p/skills/a/scripts", "/p/skills/a/scripts/t.sh", "/p/bin/x"]);
const around = { name: "a", folder: "/p/skills/a", plugins: ["/p"], has: (path) => there.has(path) };
const fill = (text, isEntry = true) => fillFolders(text, around, isEntry, (path) => path);

test.each([
  ['bash "${CLAUDE_SKILL_DIR}/scripts/t.sh"', 'bash "/p/skills/a/scripts/t.sh"'],
  ['"$CLAUDE_SKILL_DIR"/scripts/*.sh', '"/p/skills/a/scripts"/*.sh'],
  ["cd {baseDir}/ && {{baseDir}}/new.txt.", "cd /p/skills/a/ && /p/skills/a/new.txt."],
  ["${CLAUDE_SKILL_DIR:-.}/../b/x", "/p/skills/b/x"],
  ["${CLAUDE_PLUGIN_ROOT}/bin/x $CLAUDE_PLUGIN_ROOT/scripts/t.sh", "/p/bin/x /p/skills/a/scripts/t.sh"],
  ["$SKILL_DIR/scripts/t.sh {skill_path}/scripts/t.sh", "/p/skills/a/scripts/t.sh /p/skills/a/scripts/t.sh"],
  ["~/.claude/skills/a/scripts/t.sh ./skills/a/scripts/t.sh", "/p/skills/a/scripts/t.sh /p/skills/a/scripts/t.sh"],
  ["---\nx: {baseDir}\n---\n{baseDir}", "---\nx: {baseDir}\n---\n/p/skills/a"],
])("%s is filled in", (typed, filled) => expect(fill(typed)).toBe(filled));

test.each([
  "$0.25 and awk '{print $1}' and \\$ARGUMENTS and $ARGUMENTS_FILE",
  "`${baseDir}/x` \\${CLAUDE_SKILL_DIR} $CLAUDE_SKILL_DIRS",
  "${CLAUDE_PLUGIN_ROOT}/hooks/example.sh",
  "SKILL_DIR=$(pwd); $SKILL_DIR/scripts/t.sh",
  "cp -r . ~/.claude/skills/a/ and https://x.test/skills/a/scripts/t.sh and skills/b/scripts/t.sh",
])("%s stays", (typed) => expect(describeArguments(fill(typed))).toBe(typed));

test("outside the entry file, only a path that is there is filled in", () => {
  expect(fill("{baseDir}/scripts/t.sh {baseDir}/yours.sh", false)).toBe("/p/skills/a/scripts/t.sh {baseDir}/yours.sh");
});

test("a request takes the place of the arguments, as text", () => {
  const described = describeArguments("$ARGUMENTS | $ARGUMENTS[1] | $ARGUMENTS[5]");
  expect(fillArguments(described, `$& "b c"`)).toBe(`$& "b c" | b c | <word 6 of the request from the user>`);
});

test.each([
  ["sh", 'source "$(dirname "$0")/../../b/lib.sh"'],
  ["sh", ". $(dirname $0)/../../b/lib.sh"],
  ["sh", 'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd)"\n. "$HERE"/../../b/lib.sh'],
  ["sh", 'ROOT=$(cd "$(dirname "$0")/../../.." && pwd)\n. "${ROOT}/skills/b/lib.sh"'],
  ["sh", 'A="${0%/*}"\nB="$(dirname "$(dirname "$A")")"\n. "$B/b/lib.sh"'],
  ["py", 'p = Path(__file__).resolve().parent.parent.parent / "b" / "lib.sh"'],
  ["py", 'ROOT: Path = Path(__file__).parents[3]\nrun(f"{ROOT}/skills/b/lib.sh")'],
  ["py", "open(os.path.join(os.path.dirname(os.path.abspath(__file__)), '..', '..', 'b', 'lib.sh'))"],
  ["py", 'p = (\n    Path(__file__).parent.parent.parent\n    / "b"\n    / "lib.sh"\n)'],
  ["py", 'Path(__file__).parents[2].joinpath("b", "lib.sh").read_text()'],
  ["js", 'const here = path.dirname(fileURLToPath(import.meta.url));\nread(join(here, "../../b/lib.sh"));'],
  ["js", 'new URL("../../b/lib.sh", import.meta.url)'],
  ["sh", ". `dirname $0`/../../b/lib.sh"],
  ["md", "Run <this skill's folder>/../b/lib.sh"],
  ["md", 'SKILL_DIR=x; . "$SKILL_DIR"/../b/lib.sh'],
  ["md", "See [it](../../b/lib.sh#top)"],
  ["md", "From the skill's folder, run ../b/lib.sh."],
])("a .%s file reaches its sibling with %s", (ending, text) => {
  const file = `skills/a/scripts/x.${ending}`;
  const found = mentionsIn(file, text, "skills/a").map((one) =>
    follow(one, file, (path) => path === "skills/b/lib.sh"),
  );
  expect(found.filter(Boolean)).toHaveLength(1);
});

test.each([
  ["x.md", "Read ../../docs/lang-*.md", ["docs"]],
  ["x.md", "Read ../../docs/lang-<name>.md", ["docs"]],
  ["x.md", "cat $REPO_ROOT/../../docs", []],
  ["x.md", "Write **../../docs/new.md**<br>", []],
  ["x.py", "import os, util as u\nfrom util import docs, x\nhere = __file__", ["skills/a/util.py", "skills/a/util.py"]],
])("%s with %j uses %j", (name, text, used) => {
  const [file, there] = [`skills/a/${name}`, ["docs", "skills/a/util.py", "skills/a/docs.py"]];
  const followed = mentionsIn(file, text, "skills/a").map((one) => follow(one, file, (path) => there.includes(path)));
  expect(followed.flatMap((one) => one?.found ?? [])).toEqual(used);
});

test("front matter is found only at the start, however many blank lines follow a line of dashes", () => {
  const texts = ["\n---\na: b\n---\nBody", "----\n\n---\na: b\n---\n", `----${"\n".repeat(500_000)}`];
  expect(texts.map(bodyStart)).toEqual([13, 0, 0]);
});
