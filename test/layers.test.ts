import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.ts";

/** Each may import those in the groups after its own, and nothing else. */
const SHIM = [
  ["cli"],
  ["agents"],
  ["pipeline"],
  ["features", "manage"],
  ["conversation"],
  ["catalog"],
  ["settings"],
  ["lib"],
];
const IMPORT = /\b(?:from|import\(?|require\(|getBuiltinModule\()\s*"([^"]+)"/g;
const AGENT_PACKAGES = /^@(?:earendil-works|oh-my-pi)\//;
const MACHINE_MODULES = /^node:(?:fs|child_process|os|worker_threads)\b/;

const depthOf = (layer) => SHIM.findIndex((group) => group.includes(layer));
/** Every folder in `agents/` is one, but for the setup that they share. */
const isAdapter = (name) => name !== "setup" && !name.endsWith(".ts");

/** What a host or a thread starts. Entries stand above the layers, and nothing in those imports one. */
const isEntry = (file) => /^(?:bin|shim)\/[^/]+$/.test(file);

/** Why `file` must not import `specifier`, if it must not. */
function faultOf(file, specifier) {
  const [root, layer, part] = file.split("/");
  if (AGENT_PACKAGES.test(specifier))
    return file.startsWith("shim/agents/pi/") || isEntry(file) ? undefined : "only Pi's adapter knows Pi";
  if (MACHINE_MODULES.test(specifier) && root !== "shim") return "only the shim runs on a machine";
  if (/^(?:node:)?child_process$/.test(specifier) && file !== "shim/lib/process.ts")
    return "only process.ts starts a program";
  if (!specifier.startsWith(".")) return undefined;

  const target = path.posix.join(path.posix.dirname(file), specifier);
  const [targetRoot, targetLayer, targetPart] = target.split("/");
  if (targetRoot === "shared" || (isEntry(file) && targetRoot !== "worker")) return undefined;
  if (targetRoot !== root) return "worker → shared ← shim";
  if (root !== "shim") return undefined;
  if (depthOf(layer) < 0 || depthOf(targetLayer) < 0) return "it is in no layer";
  if (layer !== targetLayer) return depthOf(targetLayer) > depthOf(layer) ? undefined : "it points up or sideways";
  if (layer === "features" && part !== targetPart) return "a feature imports no other";
  if (layer === "agents" && isAdapter(part) && isAdapter(targetPart) && part !== targetPart)
    return "an adapter imports no other";
}

test("every import in the source points the way of the layers", () => {
  const files = fs
    .globSync("{shared,shim,worker}/**/*.{ts,tsx,mjs}", { cwd: ROOT })
    .filter((file) => !file.endsWith(".test.ts"));
  const imports = files.flatMap((file) =>
    [...fs.readFileSync(path.join(ROOT, file), "utf8").matchAll(IMPORT)].map(([, specifier]) => [file, specifier]),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  const faults = imports.flatMap(([file, specifier]) => {
    const fault = faultOf(file, specifier);
    return fault ? `${file} imports ${specifier}: ${fault}` : [];
  });
  expect(faults).toEqual([]);
});

test.each([
  ["shim/features/gather/ask.ts", "../sidecar/sidecar.ts"],
  ["shim/features/gather/ask.ts", "../../agents/pi/runtime.ts"],
  ["shim/features/gather/ask.ts", "../../manage/client.ts"],
  ["shim/agents/hook/main.ts", "../pi/runtime.ts"],
  ["shim/agents/another/adapter.ts", "../hook/session.ts"],
  ["shim/lib/files.ts", "../settings/load.ts"],
  ["shim/pipeline/plan.ts", "@earendil-works/pi-tui"],
  ["shim/features/sidecar/thread/client.ts", "../../../../bin/load.mjs"],
  ["shim/lib/files.ts", "../sluice.ts"],
  ["shim/stray/file.ts", "../lib/files.ts"],
  ["shared/text.ts", "../shim/lib/files.ts"],
  ["worker/api.ts", "node:fs"],
  ["shim/agents/hook/refresh.ts", "node:child_process"],
])("%s may not import %s", (file, specifier) => expect(faultOf(file, specifier)).toBeDefined());
