import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

const WORKER = "https://skills.corp.example";
const wayTo = (url, env) => proxyFor(new URL(url), env)?.url.host ?? "direct";

test.each([
  [WORKER, { HTTPS_PROXY: "http://a:1" }, "a:1"],
  [WORKER, { HTTPS_PROXY: "http://a:1", https_proxy: "b:2", HTTP_PROXY: "c:3" }, "b:2"],
  [WORKER, { https_proxy: "", HTTP_PROXY: " c:3 " }, "c:3"],
  [WORKER, { ALL_PROXY: "socks5://d:4" }, "direct"],
  ["http://files.example", { HTTPS_PROXY: "a:1" }, "direct"],
  ["http://localhost:8787", { HTTP_PROXY: "a:1" }, "direct"],
  ["https://127.0.0.2", { HTTPS_PROXY: "a:1" }, "direct"],
  ["http://[::1]:8787", { http_proxy: "a:1" }, "direct"],
])("%s with %j goes %s", (url, env, way) => {
  expect(wayTo(url, env)).toBe(way);
});

test.each([
  [
    WORKER,
    ["*", "x, CORP.example", ".corp.example", "*.corp.example", "skills.corp.example:443"],
    ["", "orp.example", "corp.example:80", "10.0.0.0/8"],
  ],
  ["https://10.1.2.3:8443", ["10.0.0.0/8", "10.1.2.3:8443"], ["10.2.0.0/16", "10.0.0.0/99", "fd00::/8"]],
  ["https://[fd00::1]", ["fd00::1", "[fd00::1]:443", "fd00::/8"], ["fd00::2"]],
])("NO_PROXY exempts %s by %j, and not by %j", (url, exempting, others) => {
  for (const name of ["NO_PROXY", "no_proxy"]) {
    const isDirect = (list) => wayTo(url, { HTTPS_PROXY: "a:1", [name]: list }) === "direct";
    expect([...exempting, ...others].filter(isDirect)).toEqual(exempting);
  }
});

test("a proxy that cannot be used is named by its variable alone", () => {
  expect(() => wayTo(WORKER, { https_proxy: "socks5://me:secret@a:1" })).toThrow(/^https_proxy is not(?!.*secret)/);
});
