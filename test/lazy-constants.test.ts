import vm from "node:vm";
import { expect, test } from "vitest";
import { withLazyConstants } from "../scripts/lazy-constants.mjs";

/** What a bundle's code calls `made` with, in order, and its last value. */
function run(code, file = "shim/one.ts") {
  const calls = [];
  const context = { made: (value) => calls.push(value) && value, __esm: (module) => Object.values(module)[0] };
  const value = vm.runInNewContext(withLazyConstants(`"use strict";\n\n// ${file}\n${code}`), context);
  return [calls.join(" "), JSON.stringify(value)];
}

test.each([
  ["unused", 'var A = made("a"), B = made("b"); B', "b", '"b"'],
  ["used twice", 'var A = made("a"); A + A', "a", '"aa"'],
  ["built on another", 'var A = made("a"); var B = [A]; made("first"); B', "first a", '["a"]'],
  ["in a shorthand", 'var A = made("a"); ({ A, o: { A: 1 }.A })', "a", '{"A":"a","o":1}'],
  ["a class", 'var A = class { b = made("b") }; [new A(), A.name]', "b", '[{"b":"b"},"A"]'],
  [
    "in a wrapped module",
    'var A, B; var init = __esm({ m() { A = made("a"); B = made("b") } }); init(); B',
    "b",
    '"b"',
  ],
])("a constant that is %s is made once, at its first use", (_, code, calls, value) => {
  expect(run(code)).toEqual([calls, value]);
});

test.each([
  ["assigned again", 'var A = made("a"); made("first"); A = "b"; A', '"b"'],
  ["declared again", 'var A = made("a"); made("first"); var A = "b"; A', '"b"'],
  ["counted up", 'var A = made("a").length; made("first"); A++; A', "2"],
  ["a loop's", 'var A = made("a"); made("first"); for (A of ["b"]); A', '"b"'],
  ["a parameter's too", 'var A = made("a"); made("first"); ((A) => A)(null)', "null"],
  ["a local's too", 'var A = made("a"); made("first"); (() => { let A; return [A] })()', "[null]"],
])("a name that is %s is left as it is", (_, code, value) => {
  expect(run(code)).toEqual(["a first", value]);
});

test("a long text is read from where it was set aside, once", () => {
  const [calls, text] = [[], "é".repeat(20_000)];
  const code = withLazyConstants(`"use strict";\n\n// shim/one.ts\nvar A = "${text}", B = "b"; A + A + B`, (aside) => {
    calls.push(aside);
    return "read()";
  });
  expect(vm.runInNewContext(code, { read: () => String(calls.push("read")) })).toBe("22b");
  expect(calls).toEqual([text, "read"]);
});

test("of a package's constants, only those that it marks as pure wait", () => {
  const code = 'var A = made("a"); var B = /* @__PURE__ */ made("b"); 0';
  expect(run(code, "node_modules/one/index.js")).toEqual(["a", "0"]);
});
