import { execFileSync } from "node:child_process";
import path from "node:path";
import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { writeTree } from "../../../../test/support/files.ts";
import { tree } from "../../../../test/support/scratch.ts";
import { isInLinkedWorktree, isProject } from "../scope.ts";
import { adviceOn } from "../steering.ts";
import { judgeCall, judgeCommand } from "./judge.ts";

let root;
let cwd;
beforeAll(() => {
  root = tree({
    "outside/a.ts": "x",
    "library/lib.ts": "x",
    ...Object.fromEntries(
      [
        "src/a.ts",
        "src/b.ts",
        "src/my file.ts",
        "README.md",
        "package.json",
        "app.log",
        "app.log.1",
        "output.txt",
        ".env",
        ".next/b.js",
        "venv/x.py",
        "package-lock.json",
        "dist/a.js",
        "node_modules/x/i.js",
      ].map((name) => [`main/${name}`, "x"]),
    ),
  });
  cwd = path.join(root, "main");
  const git = (folder, ...args) =>
    execFileSync(
      "git",
      [
        "-C",
        path.join(root, folder),
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "protocol.file.allow=always",
        ...args,
      ],
      { stdio: "pipe" },
    );
  for (const folder of ["main", "library"])
    for (const args of [["init"], ["add", "."], ["commit", "-m", "First"]]) git(folder, ...args);
  git("main", "worktree", "add", "../sibling");
  git("main", "worktree", "add", "trees/nested");
  git("main", "submodule", "add", "../library", "sub");
  writeTree(cwd, {
    escape: { link: "../outside" },
    "leak.ts": { link: "../outside/a.ts" },
    "dead.ts": { link: "../nowhere" },
    "alias.ts": { link: "src/a.ts" },
  });
});

const lines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n"));

const READS = lines(String.raw`
  cat src/a.ts
  cat -n src/a.ts
  cat src/a.ts src/b.ts
  cat "src/my file.ts"
  cat src/my\ file.ts
  cat ./README.md
  cat CWD/src/a.ts
  cat < src/a.ts
  cat alias.ts
  cat sub/lib.ts
  cat src/a.ts 2>/dev/null
  cat src/a.ts 2>&1
  cat src/a.ts | head -20
  /bin/cat src/a.ts
  LC_ALL=C cat src/a.ts
  head src/a.ts
  head -50 src/a.ts
  head -n 5 src/a.ts
  tail -n +10 src/a.ts
  tail --lines=3 src/a.ts
  sed -n 1,40p src/a.ts
  sed -n '10,$p' src/a.ts
  less src/a.ts
  more README.md
  ls && cat src/a.ts
  git status; head src/a.ts
  cat src/a.ts # look`);

const WRITES = lines(String.raw`
  echo hi > src/a.ts
  echo hi >> src/a.ts
  echo hi >src/new.ts
  echo hi 1> src/a.ts
  echo hi >| src/a.ts
  echo hi &> src/a.ts
  printf 'a\n' > src/deep/new.ts
  cat > src/a.ts <<'EOF'⏎$x⏎EOF
  cat <<EOF > src/new.ts⏎text⏎EOF
  cat > src/a.ts <<< text
  echo hi | tee src/a.ts
  echo hi | tee -a src/a.ts > /dev/null
  tee src/a.ts <<EOF⏎text⏎EOF
  sed -i s/a/b/ src/a.ts
  sed -i.bak 's/a/b/' src/a.ts src/b.ts
  sed -i '' -e 's/a/b/' src/a.ts
  sed -Ei 's/a+/b/' src/a.ts
  sed --in-place 's/a/b/' src/a.ts
  perl -i -pe 's/a/b/' src/a.ts
  perl -pi -e 's/a/b/' src/a.ts
  mkdir -p src/x && echo hi > src/x/i.ts`);

const SEARCHES = lines(`
  rg "where is auth handled?"
  rg -n "how does the cache expire" src
  rg -i 'authentication flow'
  rg -t ts "retry logic" src
  rg -e "what calls the parser" .
  rg "error handling" src | head -5
  grep -r "where is auth handled" .
  grep -rn --include='*.ts' "session management" src
  grep "how are tokens refreshed" src/a.ts`);

const PASSES = lines(`
  git status
  git diff > change.patch
  git log --oneline | head -20
  git show HEAD:src/a.ts
  npm -v > output.txt; tail -1 output.txt
  cat .env
  cat .next/b.js
  cat venv/x.py
  tail -100 app.log.1
  head -50 package-lock.json
  printf 'a' > fixture.dat
  grep -rn 'to be implemented' .
  rg "import middleware"
  rg "mod lifecycle"
  grep -rn "Show all" src
  rg "What is your name?"
  rg "Who can see this"
  grep -n "How do I install" README.md
  git worktree add wt && echo a > wt/f.ts
  ln -s ../outside lnk && echo a > lnk/f.ts
  git stash && cat src/a.ts && git stash pop
  git grep "where is auth handled"
  git commit -m "cat src/a.ts > src/b.ts"
  npm test
  npm test 2>&1 | tail -50
  npm test > results.txt 2>&1
  npm run build 2>/dev/null
  npm test | tee results.txt
  npx prettier --write src/a.ts
  pytest -x tests/ 2>&1
  python gen.py > src/generated.ts
  python - <<EOF⏎open("a", "w")⏎EOF
  node -e "console.log(2 > 1)"
  cargo test -- --nocapture
  go vet ./...
  make -j4 >/dev/null
  docker logs app | tail
  curl -s localhost:3000 | head
  jq .name package.json
  ls -la src
  wc -l src/a.ts
  diff src/a.ts src/b.ts
  cp src/a.ts src/b.ts
  awk '$1 > 5' src/a.ts
  find src -name '*.ts' -exec sed -i s/a/b/ {} +
  rg -l old | xargs sed -i s/old/new/
  rg validateToken
  rg validate_token src
  rg -F "where is auth handled?"
  rg --fixed-strings "retry logic"
  rg "export function main"
  rg "class UserService"
  rg "connection refused by peer"
  rg "failed to start workflow"
  rg "TODO|FIXME"
  rg 'auth.*flow'
  rg "import React from"
  rg --files
  rg -c "retry logic"
  rg "retry logic" ../outside
  rg "retry logic" ROOT/outside
  rg "retry logic" escape
  rg "retry logic" node_modules
  rg "retry logic" trees/nested
  rg "retry logic" > found.txt
  rg "retry logic" | wc -l
  rg "$QUERY"
  grep -rn useEffect src
  grep -rF "how does it work" .
  grep "retry logic"
  git log | grep "retry logic"
  git log | rg "retry logic"
  cat
  cat -
  cat ../outside/a.ts
  cat src/../src/a.ts
  cat ROOT/outside/a.ts
  cat ROOT/sibling/src/a.ts
  cat trees/nested/src/a.ts
  cat escape/a.ts
  cat leak.ts
  cat dead.ts
  cat ~/notes.md
  cat /proc/cpuinfo
  cat src/missing.ts
  cat src
  cat app.log
  cat dist/a.js
  cat node_modules/x/i.js
  cat .git/HEAD
  cat src/*.ts
  cat src/{a,b}.ts
  cat "$FILE"
  cat $(ls src)
  cat src/a.ts ../outside/a.ts
  cat -A src/a.ts
  cat package.json | jq .name
  cat src/a.ts | wc -l
  cat src/a.ts | node
  cat src/a.ts > /dev/null
  head -c 16 src/a.ts
  tail -f src/a.ts
  tail -n 100 app.log
  sed s/a/b/ src/a.ts
  sed -n '/start/,/end/p' src/a.ts | sort
  sed -i s/a/b/ ../outside/a.ts
  sed -i s/a/b/ src/*.ts
  sed -i "s/a/$NEW/" src/a.ts
  perl -e 'print 1' src/a.ts
  cd src && cat a.ts
  cd ../outside; echo x > README.md
  cat src/a.ts; cd src
  (cd ../outside && ls); cat README.md
  pushd ../outside && cat README.md
  source env.sh && cat src/a.ts
  eval "$MOVE"; cat src/a.ts
  bash -c 'cat src/a.ts'
  ssh host cat src/a.ts
  sudo cat src/a.ts
  for f in src/*.ts; do cat "$f"; done
  if [ -f x ]; then cat src/a.ts; fi
  [[ a > b ]]
  VERSION=$(cat package.json)
  echo "$(cat src/a.ts)"
  echo "a > src/a.ts"
  echo hi
  echo hi >&2
  echo hi 2> src/a.ts
  echo hi > /dev/null
  echo hi > ROOT/outside/new.ts
  echo hi > ../new.ts
  echo hi > escape/new.ts
  echo hi > escape/deep/new.ts
  echo hi > dead.ts
  echo hi > trees/nested/new.ts
  echo hi > "$OUT"
  echo hi >> run.log
  echo "$(date)" > src/stamp.ts
  echo hi | node > src/a.ts
  cat > src/a.ts <<EOF⏎$HOME⏎EOF
  cat <<EOF⏎cat src/a.ts⏎EOF
  # cat src/a.ts
  cat "src/a.ts
  cat src/a.ts &&`);

test.each([
  ["read", READS],
  ["write", WRITES],
  ["search", SEARCHES],
  [undefined, PASSES],
])("the verdict %s", (verdict, commands) => {
  const judge = (command) => judgeCommand(command.replace("ROOT", root).replace("CWD", cwd), cwd)?.detour;
  expect(commands.filter((command) => judge(command) !== verdict)).toEqual([]);
});

test.each([
  ["Latin-1", Buffer.from("// café", "latin1")],
  ["UTF-16", Buffer.from("\uFEFF// a", "utf16le")],
  ["UTF-16 with no byte order mark", Buffer.from("// a", "utf16le")],
])("a file in %s, which the tools would garble, passes", (_, bytes) => {
  writeTree(cwd, { "src/old.c": bytes });
  const commands = ["sed -i s/a/b/ src/old.c", "perl -pi -e s/a/b/ src/a.ts src/old.c", "echo x >> src/old.c"];
  expect([...commands, "cat src/old.c"].filter((command) => judgeCommand(command, cwd))).toEqual([]);
});

test("a refusal of a command with several parts names the one at fault", () => {
  const refusalOf = (command) => adviceOn("bash", { command }, { invocation: { cwd } }, ["read", "edit"]).refusal;
  expect(refusalOf("npm test && ls é; cat src/a.ts | head -5 # look")).toMatch(
    /^Not run, because of the part `cat src\/a.ts \| head -5`\. Use the read tool.* Run the other parts/,
  );
  expect(refusalOf("cat > src/a.ts <<'E'\nbody\nE\nnpm test")).toContain("the part `cat > src/a.ts <<'E'`.");
  expect(refusalOf("cat src/a.ts")).toMatch(/^Not run\. Use the read tool/);
});

test("the grep tool is judged like rg, and no other tool is", () => {
  const pattern = "where is auth handled?";
  const inputs = [
    { pattern },
    { pattern, path: "src; README.md" },
    { pattern, literal: true },
    { pattern, path: "../outside" },
    { pattern: "validateToken" },
  ];
  expect(inputs.map((input) => judgeCall("grep", input, cwd)?.detour)).toEqual([
    "search",
    "search",
    undefined,
    undefined,
    undefined,
  ]);
  expect(judgeCall("bash", { command: "cat README.md", cwd: "../outside" }, cwd)).toBeUndefined();
  for (const tool of ["read", "edit", "write"])
    expect(judgeCall(tool, { path: "src/a.ts", pattern }, cwd)).toBeUndefined();
});

test("a linked worktree is known from any folder in it, and a submodule is none", () => {
  const folders = ["sibling", "sibling/src", "main/trees/nested/src", "main", "main/src", "main/sub"];
  expect(folders.map((folder) => isInLinkedWorktree(path.join(root, folder)))).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(["main/src", "outside"].map((folder) => isProject(path.join(root, folder)))).toEqual([true, false]);
});

test("no text makes the guard throw, and a change of folder lifts it from any command", () => {
  const piece = fc.constantFrom(
    "cat ",
    "src/a.ts",
    " > ",
    "|",
    "$(",
    ")",
    "'",
    '"',
    "<<",
    "\n",
    "&&",
    "{",
    "`",
    "\\",
    " ",
    "sed -i ",
  );
  expect(judgeCommand("$(".repeat(20_000), cwd)).toBeUndefined();
  return fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      expect([undefined, "read", "write"]).toContain(judgeCommand(pieces.join(""), cwd)?.detour);
      expect(judgeCommand(`cd x\n${pieces.join("")}`, cwd)).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
});

test.each(["<<E", "<<$[", "$(}", "<(\\)"])("a command full of unclosed %s passes without being parsed", (opener) => {
  expect(judgeCommand(`cat ${opener.repeat(300_000)}`, cwd)).toBeUndefined();
});

test("a long here-document of code is still judged", () => {
  expect(judgeCommand(`cat > src/a.ts <<'E'\n${"f(a[0], { b });\n".repeat(50_000)}E`, cwd)?.detour).toBe("write");
});

test("a path that is too long to open passes, on any system", () => {
  const writing = (depth) => judgeCommand(`echo x > src/${"a/".repeat(depth)}b.ts`, cwd)?.detour;
  expect([writing(20), writing(20_000)]).toEqual(["write", undefined]);
});

test("each letter of a group of options counts towards the most arguments that are judged", () => {
  const reading = (letters) => judgeCommand(`cat -${"n".repeat(letters)} src/a.ts`, cwd)?.detour;
  expect([reading(2), reading(2000)]).toEqual(["read", undefined]);
});
