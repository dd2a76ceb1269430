// Passes one request to `sluice complete`. Tern copies this folder, so the command is found by a setting or on the PATH.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const settingsFile = join(process.argv[2] ?? "", "config.json");
const readJson = (file) => JSON.parse(new TextDecoder().decode(readFileSync(file)));

try {
  const { sluice, config, agentDir } = existsSync(settingsFile) ? readJson(settingsFile) : {};
  const [command, ...args] = sluice ? [process.execPath, sluice] : ["sluice"];
  const { status, error } = spawnSync(command, [...args, "complete"], {
    input: JSON.stringify({ ...readJson(0), config }),
    stdio: ["pipe", "inherit", "inherit"],
    env: { CONTEXT_BROKER_HOST: "omp", ...process.env, ...(agentDir && { PI_CODING_AGENT_DIR: agentDir }) },
  });
  if (error) throw new Error("sluice is not on the PATH");
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(`${error.message}. Set "sluice" to the path of bin/sluice.mjs in ${settingsFile}.`);
  process.exitCode = 1;
}
