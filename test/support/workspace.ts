import { onTestFinished } from "vitest";
import { workspaceOpener } from "../../shim/catalog/workspace.ts";
import { prepare } from "../../shim/features/activation/prepare.ts";
import { tree } from "./scratch.ts";

/** A workspace in this process. `load` gives the body that a token loads, or the reason why it does not. */
export async function openWorkspace({
  config = {},
  env = {},
  files = {},
  cwd = tree({ "home/config.yml": config, ...files }),
}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const invocation = {
    cwd,
    trustsProject: true,
    env: { PATH: process.env.PATH, SLUICE_HOME: "home", PI_CODING_AGENT_DIR: "agent", XDG_CONFIG_HOME: "xdg", ...env },
  };
  const workspace = await workspaceOpener(lifetime.signal)(invocation);
  await workspace.catalog.prepare();
  async function load(token) {
    const { opened, failures } = await prepare(token, workspace);
    return opened[0]?.body ?? failures[0]?.reason;
  }
  return { ...workspace, cwd, load, source: workspace.catalog.sources[0] };
}
