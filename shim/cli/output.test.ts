import { afterEach, expect, test, vi } from "vitest";
import { paint, print } from "./output.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function printed(options, value, describe) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  print(options, value, describe);
  return log.mock.lastCall[0];
}

test("our colours reach the terminal, and an author's do not", () => {
  vi.stubEnv("FORCE_COLOR", "1");
  vi.stubEnv("NO_COLOR", undefined);
  expect(printed({}, "\x1b[8mx\x1b[28m", (text) => `${paint("red", "a")}${paint("bold", "\x07")} ${text}`)).toBe(
    "\x1b[31ma\x1b[39m\x1b[1m<U+0007>\x1b[22m <U+001B>[8mx<U+001B>[28m",
  );
});

test("JSON is plain to a terminal and exact to a program", () => {
  const value = { text: "a\u202E\x9b\x1b\u2028\u{E0068}\\\u200B" };
  const json = printed({ json: true }, value);
  expect(json).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(json)).toEqual(value);
});
