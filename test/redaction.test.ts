import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { connectMcp, mcpConfig } from "./support/mcp.ts";
import { textOf } from "./support/model-mock.ts";
import { HOSTS, openAgent, openSession } from "./support/sessions.ts";
import { logOf } from "./support/sidecar.ts";

const KEY = ["ghp", "Zq8Wm3Rt7Yp2Lk9Xc4Vb6Nh1Jf5Gd0SaEuIo"].join("_");
const MARKER = "[REDACTED:github-token]";
/** Parts of the key, and the password that only a large output has. */
const LEAK = /Zq8Wm3|Lk9Xc4|SaEuIo|log0secret0/;

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
const SMALL = `pushed with ${KEY}\nDB_PASSWORD=plain0value\n`;
const largeLog = (name) =>
  logOf(3000, { 1: name, 3: "API_TOKEN=log0secret0", 1500: "FATAL café ledger", 2999: `PASSWORD=log0secret0 ${KEY}` });
const FILES = {
  "project/small.log": SMALL,
  "project/small16.log": utf16(SMALL),
  "project/wide.log": `${"ab ".repeat(250)}${KEY} the end\n`,
  "project/one.log": largeLog("first log"),
  "project/two.log": largeLog("second log"),
  "project/large16.log": utf16(largeLog("wide log")),
};

/** Names what holds a secret, among the requests and all the files that the host and Sluice have written. */
function leaksOf({ root, run }) {
  const files = fs
    .globSync(["agent/sessions/**", "tmp/*", "home/.sluice/sidecar/*/*"], { cwd: root })
    .filter((name) => fs.statSync(path.join(root, name)).isFile())
    .map((name) => [name, fs.readFileSync(path.join(root, name), "latin1")]);
  return [...run.requests.map((request, at) => [`request ${at}`, JSON.stringify(request)]), ...files]
    .filter(([, text]) => LEAK.test(text.replace(/\0|\\u0000/g, "")))
    .map(([name]) => name);
}

const shell = (session, command) => session.rpc({ type: "bash", command });
const sourceIn = (text) => /^Source: (ctx_\w+)$/m.exec(text)[1];

describe.each(HOSTS)("redaction on %s", (host) => {
  test("no output goes round it, and no marker is written to a file", async () => {
    const agent = await openAgent(host, {
      extensions: [EXTENSION, supportFile("probe-extension.ts"), supportFile("sidecar-extension.ts")],
      files: { ...FILES, ...mcpConfig({ db: ["dump"] }), "project/notes.md": `was ${MARKER}\n` },
      settings: host === "pi" ? { defaultTools: ["+codemode"] } : {},
    });
    const bash = (command) => agent.use("bash", { command });
    const dump = (args) =>
      host === "pi"
        ? agent.use("mcp__db__dump", args)
        : agent.use("write", { path: "xd://mcp__db_dump", content: JSON.stringify(args) });
    const script = (command) =>
      host === "pi"
        ? agent.use("codemode", { code: `text((await tools.bash({ command: "${command}" })).output.slice(-80))` })
        : agent.use("eval", {
            language: "js",
            code: `console.log(JSON.stringify(await tool.bash({ command: "${command}" })).match(/pushed.{99}/)[0])`,
          });
    await connectMcp(agent, 1);

    const shown = `pushed with ${MARKER}`;
    expect(await bash("cat small.log")).toContain(`${shown}\nDB_PASSWORD=plain0value`);
    expect(await bash("cat small.log; exit 2")).toMatch(/github-token[\s\S]*exited with code 2/);
    expect(await bash("cat small16.log")).toMatch(/^pushed with \[REDACTED:github-token\]\r?\nDB_PASSWORD=plain0/);
    expect(await bash("echo first; cat small16.log")).toContain(shown);
    expect(await bash("cat wide.log")).toContain(`${MARKER} the end`);
    expect(await dump({ file: "small.log" })).toContain(shown);
    expect(await dump({ file: "small.log", lines: 430 })).toContain(shown);
    expect(await script("seq 300; cat two.log small.log")).toContain(shown);
    const failing = 'await tools.bash({ command: "cat small.log; sleep 9", timeout: 0.5 })';
    if (host === "pi") expect(await agent.use("codemode", { code: failing })).toContain("timed out");
    else expect(await agent.use("grep", { pattern: "pushed", path: "small.log" })).toContain(shown);
    expect(fs.existsSync(path.join(agent.home, "sidecar"))).toBe(false);

    expect(await bash("cat large16.log")).toMatch(/3,000 lines[\s\S]*\n---\nwide log\nstep 2 of/);
    // OMP has lost what is not ASCII before it writes its file.
    expect(await agent.use("context_search", { query: "ledger" })).toContain(
      host === "pi" ? "1500: FATAL café ledger" : "1500: FATAL caf",
    );

    await shell(agent, "cat small.log");
    await shell(agent, "cat one.log; exit 3");
    const sent = textOf(await agent.ask("look"));
    const receipt = sent.slice(sent.indexOf("cat one.log; exit 3"));
    expect(sent).toContain(`Ran \`cat small.log\`\n\`\`\`\n${shown}`);
    expect(receipt).toMatch(/\[context-sidecar\].*\nOutcome: Command exited with code 3[\s\S]*first log/);
    expect(await agent.use("context_get", { source_id: sourceIn(receipt), chunk_id: 1 })).toContain("first log");

    await shell(agent, "sed s/pushed/branched/ small.log");
    await agent.command("/leave-branch");
    expect(textOf(agent.run.requests.at(-1))).toContain(`branched with ${MARKER}`);
    await shell(agent, "sed s/pushed/compacted/ small.log");
    await shell(agent, "echo last");
    const { requests } = await agent.step({ compact: true });
    expect(requests.map(textOf).join()).toContain(`compacted with ${MARKER}`);
    expect(leaksOf(agent)).toEqual([]);

    const read = await agent.use("read", { path: "small.log" });
    expect(read).toContain(KEY);
    const edit = (name, seen, oldText, newText) =>
      agent.use(
        "edit",
        host === "pi"
          ? { path: name, edits: [{ oldText, newText }] }
          : { input: `${/\[\S+#\w{4}\]/.exec(seen)[0]}\nPUT 1.=1:\n+${newText}` },
      );
    const refusal = /Nothing was changed: this has \[REDACTED:github-token\], which \S+ does not hold.*read the file/;
    expect(await edit("small.log", read, `pushed with ${KEY}`, shown)).toMatch(refusal);
    expect(await agent.use("write", { path: "small.log", content: shown })).toMatch(refusal);
    await edit("notes.md", await agent.use("read", { path: "notes.md" }), `was ${MARKER}`, `is ${MARKER}`);
    const held = (name) => fs.readFileSync(path.join(agent.root, "project", name), "utf8");
    expect([held("small.log"), held("notes.md")]).toEqual([SMALL, `is ${MARKER}\n`]);
  });

  test("an output that cannot be stored still gives its outcome and a redacted tail", async () => {
    const agent = await openAgent(host, { files: { ...FILES, "home/.sluice/sidecar": "a file" } });
    const receipt = await agent.use("bash", { command: "cat one.log; exit 3" });
    expect(receipt).toMatch(
      /^\[context-sidecar\].*could not be stored.*sidecar.*\nOutcome: Command exited with code 3/,
    );
    expect(receipt).toMatch(/PASSWORD=\[REDACTED:.*\nstep 3000 of/);
    expect(receipt.length).toBeLessThan(3000);
    expect(agent.notices().join()).toContain("could not store the output of bash");

    await shell(agent, "cat two.log");
    await agent.close();
    expect(leaksOf(agent)).toEqual([]);
  });
});

test("background jobs that end together are each redacted, and a resumed session sends the same", async () => {
  const job = (command) => ({ tool: "bash", args: { command: `sleep 0.2; ${command}`, async: true } });
  const jobs = ["cat one.log; exit 4", "head -400 two.log", "cat small.log"].map(job);
  const script = [{ tools: jobs }, { text: "waiting", delayMs: 1200 }];
  const session = await openSession("omp", { files: FILES, script });
  const deliveries = (request) => request.messages.map(textOf).filter((text) => /^<system-notice>\n.*job/.test(text));
  const delivered = () => deliveries(session.run.requests.at(-1));
  await session.step("go");
  await expect
    .poll(() =>
      delivered()
        .join()
        .match(/has ended|pushed with/g),
    )
    .toHaveLength(3);
  expect(delivered().join()).toMatch(
    /job \w+ has ended.*\n.*\nOutcome: Command exited with code 4\n.*\n.* 3,000 lines/,
  );
  expect(delivered().join()).toContain("second log");
  await session.close();
  expect(leaksOf(session)).toEqual([]);

  const resumed = await openSession("omp", { root: session.root, args: ["--continue"] });
  expect(deliveries(await resumed.ask("and now?"))).toEqual(delivered());
});

test("with capture off, keys are still redacted, and a resumed session has none", async () => {
  const files = { ...FILES, "home/.sluice/config.yml": "sidecar:\n  enabled: false" };
  const agent = await openAgent("pi", { files });
  const shown = await agent.use("bash", { command: "seq 30000; cat small.log" });
  expect(shown).toContain(`${MARKER}\nDB_PASSWORD=plain0value`);
  expect(fs.readFileSync(/Full output: (.*)\]/.exec(shown)[1], "utf8")).toMatch(/^1\n2\n[\s\S]*github-token/);
  expect(await agent.use("write", { path: "new.txt", content: MARKER })).toContain("Nothing was changed");

  await shell(agent, "cat small.log");
  await agent.close();
  expect(leaksOf(agent)).toEqual([]);
  const resumed = await openSession("pi", { root: agent.root, args: ["--continue"] });
  expect(textOf(await resumed.ask("and now?"))).toContain(`\`\`\`\npushed with ${MARKER}`);
});

test("nothing is deleted under settings that could not be read", async () => {
  const config = "sidecar:\n  preset: archive\n  purgeOnShutdown: true\n";
  const agent = await openAgent("pi", { files: { "home/.sluice/config.yml": config } });
  const old = path.join(agent.home, "sidecar", sourceIn(await agent.use("bash", { command: "seq 2000" })), "text");
  const then = new Date(Date.now() - 30 * 86_400_000);
  fs.utimesSync(old, then, then);
  fs.appendFileSync(path.join(agent.home, "config.yml"), "selection:\n\tmaxSkills: 3\n");

  expect(await agent.use("bash", { command: "seq 2001" })).toContain("Source: ctx_");
  expect(await agent.use("context_purge", {})).toContain("Nothing was purged");
  expect(await agent.command("/sidecar purge expired")).toContain("Nothing was purged");
  await agent.command("/gather ledger");
  await agent.close();
  expect(fs.existsSync(old)).toBe(true);
});
