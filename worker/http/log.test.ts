import fs from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { logEntryOf } from "./log.ts";

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test("a log entry says where an error arose, and quotes no input", () => {
  const errors = [
    thrownBy(() => JSON.parse("private")),
    thrownBy(() => new RegExp(["(", "private"].join(""))),
    new Error("Bad prompt:\n    at private"),
  ];
  for (const error of errors) {
    expect(error.message).toContain("private");
    expect(logEntryOf(error)).toMatch(/^\w*Error\n.*log\.test\.ts/s);
    expect(logEntryOf(error)).not.toContain("private");
  }
  expect(logEntryOf("private")).not.toContain("private");
  for (const message of ["put: We encountered an internal error. (10001)", "database or disk is full: SQLITE_FULL"])
    expect(logEntryOf(new Error(message))).toContain(message);
});

test("Cloudflare keeps those entries, and no log of requests or their queries", () => {
  expect(parse(fs.readFileSync(new URL("../../wrangler.toml", import.meta.url), "utf8")).observability).toEqual({
    enabled: true,
    redact_query_string: true,
    logs: { enabled: true, invocation_logs: false },
    traces: { enabled: false },
  });
});
