// Pi's SDK in this process, set up as pi-subagent-manager sets up a child.
import path from "node:path";
import {
  createAgentSession,
  DefaultResourceLoader,
  ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished, test, vi } from "vitest";
import sluice from "../shim/sluice.ts";
import { fillerSkills } from "./support/files.ts";
import { prepareHost } from "./support/host-setup.ts";
import { startMock, textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";

const tool = (name) => ({
  name,
  label: name,
  description: `Does ${name}.`,
  parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [] }),
});

async function runChild(config, capability) {
  const mock = await startMock();
  const root = tree({ ...fillerSkills(3, "skills/"), "sluice/config.yml": `skillRoots: ../skills\n${config}` });
  const { cwd, env } = prepareHost({ host: "pi", url: mock.url, root });
  const agentDir = env.PI_CODING_AGENT_DIR;
  for (const [name, value] of Object.entries({ ...env, SLUICE_HOME: path.join(root, "sluice"), TYPESAFE_API_KEY: "" }))
    vi.stubEnv(name, value);
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    mock.close();
    vi.unstubAllEnvs();
    stderr.mockRestore();
  });

  const diagnostics = [];
  function manager(api) {
    api.events.on("pi-subagent-manager:diagnostic:probe", ({ respond }) => respond(capability));
    api.events.on("pi-subagent-manager:diagnostic", (diagnostic) => diagnostics.push(diagnostic));
    api.registerTool(tool("bridged"));
  }
  const asBridge = (loaded) => {
    const bridge = loaded.extensions.find(({ tools }) => tools.has("bridged"));
    bridge.path = "<subagent-inherited-tools>";
    bridge.tools.get("bridged").sourceInfo = bridge.sourceInfo = { ...bridge.sourceInfo, path: bridge.path };
    return loaded;
  };
  const settingsManager = SettingsManager.inMemory({ enableAnalytics: false });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager,
    extensionFactories: [sluice, manager],
    extensionsOverride: asBridge,
  });
  await resourceLoader.reload();
  const modelRuntime = await ModelRuntime.create({
    authPath: path.join(agentDir, "auth.json"),
    modelsPath: path.join(agentDir, "models.json"),
  });
  const { session } = await createAgentSession({
    cwd,
    agentDir,
    resourceLoader,
    settingsManager,
    modelRuntime,
    model: modelRuntime.getModel("mock", "mock-1"),
    sessionManager: SessionManager.inMemory(),
    customTools: [tool("agent_spawn"), tool("agent_wait")],
  });
  await session.bindExtensions({});
  await session.prompt("hello");
  await session.prompt("hello again");
  session.dispose();
  const [request] = mock.requests;
  const tools = request.tools.map((one) => one.function.name).filter((name) => /bridged|agent_/.test(name));
  return { tools, text: textOf(request), diagnostics, stderr: stderr.mock.calls.join("") };
}

test("a child filters its own tools, gets no skills, and warns its parent once, with no paths", async () => {
  const config =
    "colour: red\ndecision.model: typesafe\ntools: {enabled: true, alwaysAllowedMcpServers: ext__agent_wait}";
  const child = await runChild(config, { version: "1.10.0", protocol: 1 });
  expect(child.tools).toEqual(["agent_wait"]);
  expect(child.text).not.toContain("filler-0");
  expect(child.diagnostics).toEqual([
    { level: "warning", source: "sluice", message: expect.stringMatching(/^\(path\): `colour` is not a setting/) },
    { level: "warning", source: "sluice", message: expect.stringContaining("There is no key for TypeSafe") },
  ]);
  expect(child.stderr).toBe("");
});

test.each([
  { version: "1.0.9", protocol: 1 },
  { version: "1.2.0-beta.1", protocol: 1 },
  { version: "1.2.0", protocol: 2 },
  true,
])("with the capability %j, warnings go to stderr, and inherited tools can still be allowed", async (capability) => {
  const child = await runChild("colour: red\ntools: {enabled: true, allowSubagentInheritedTools: true}", capability);
  expect(child.tools).toEqual(["bridged"]);
  expect(child.diagnostics).toEqual([]);
  expect(child.stderr).toContain("`colour` is not a setting");
});
