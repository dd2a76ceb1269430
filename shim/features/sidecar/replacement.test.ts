import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../../test/support/scratch.ts";
import { Notices } from "../../conversation/notices.ts";
import { Sidecar } from "./sidecar.ts";

const KEY = ["ghp", "Zq8Wm3Rt7Yp2Lk9Xc4Vb6Nh1Jf5Gd0SaEuIo"].join("_");
const MARKER = "[REDACTED:github-token]";

const replace = (text, more, conversation) =>
  new Sidecar().replace(
    {
      tool: "bash",
      input: {},
      content: [{ type: "text", text }],
      texts: [text],
      copies: [],
      signal: new AbortController().signal,
      ...more,
    },
    conversation,
  );

test("keys go from every text of a result, coloured ones too, and a result without any is left alone", async () => {
  const image = { type: "image", data: `/${KEY}/` };
  const coloured = KEY.replace("ghp_", "\x1b[31mghp_\x1b[0m");
  const { content, details } = await replace(coloured, { details: { rows: [{ [KEY]: KEY, count: 1 }], image } });
  expect(content[0].text).toContain(MARKER);
  expect(details).toEqual({ rows: [{ [MARKER]: MARKER, count: 1 }], image });
  expect(await replace("\x1b[1mPASSWORD=hunter2", { details: { ratio: Number.NaN } })).toBeUndefined();
});

test("read is exact for a file, and not for a stored output", async () => {
  expect(await replace(KEY, { tool: "read", input: { path: ".env" } })).toBeUndefined();
  expect((await replace(KEY, { tool: "read", input: { path: "artifact://3" } })).content[0].text).toBe(MARKER);
});

test("a fault of ours lets no secret through", async () => {
  const details = { text: KEY };
  details.self = details;
  const broken = {
    notices: new Notices(),
    get workspace() {
      throw new Error("no workspace");
    },
  };
  expect((await replace(KEY, { details })).content[0].text).toMatch(/Outcome: It succeeded[\s\S]*github-token\]$/);
  expect((await replace(KEY, {}, broken)).content[0].text.split("\n").at(-1)).toBe(MARKER);
  const large = await replace("PASSWORD=hunter2\n".repeat(400), {}, broken);
  expect(large.content[0].text).toMatch(/no workspace[\s\S]*PASSWORD=\[REDACTED:password\]$/);
});

test("a host's file that there is no time to check is emptied", async () => {
  const folder = tree({ "host.log": KEY });
  const file = path.join(folder, "host.log");
  await replace("cut", { fullOutputFile: file, copies: [file], signal: AbortSignal.abort() });
  expect(fs.readFileSync(file, "utf8")).toMatch(/^Sluice removed this output/);
  expect(fs.readdirSync(folder)).toEqual(["host.log"]);
});
