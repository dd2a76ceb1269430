// Which agents are on this machine, and whether Sluice works in each.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AGENT_TITLES, AGENTS, type Agent } from "../../../shared/agents.ts";
import { messageOf } from "../../../shared/errors.ts";
import { statOf } from "../../lib/files.ts";
import { CLI_ARGV } from "../../lib/package.ts";
import { run } from "../../lib/process.ts";
import type { Check } from "../../pipeline/diagnostics/diagnose.ts";
import { loginPathOf } from "../../settings/login.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { configFolderOf } from "../folders.ts";
import { HOOK_AGENTS, hookArgsOf } from "../hook/registration.ts";
import { HAS_SHELL, launcherArgvOf, launcherOf } from "./launcher.ts";
import { planSetup } from "./setup.ts";

type Finding = Omit<Check, "topic">;

const failed = (message: string): Finding => ({ status: "failed", message });
const warning = (message: string): Finding => ({ status: "warning", message });

/** Those with a program on the PATH, or a folder. */
export function findAgents(invocation: Invocation): Agent[] {
  const { PATH = "", PI_CODING_AGENT_DIR } = invocation.env;
  const hasProgram = (agent: Agent) =>
    PATH.split(delimiter).some((folder) => folder && statOf(join(folder, agent))?.isFile());
  // Pi and OMP both follow that variable, so its folder does not say which is here.
  const hasFolder = (agent: Agent) =>
    !(PI_CODING_AGENT_DIR && agent === "omp") && existsSync(configFolderOf(agent, invocation));
  return AGENTS.filter((agent) => hasProgram(agent) || hasFolder(agent));
}

/** Starts Sluice as the agent would. The hook gets an event that it reads and has no answer to. */
async function checkLauncher(agent: Agent, invocation: Invocation, fix: string): Promise<Finding[]> {
  const { env, cwd } = invocation;
  const argv = launcherArgvOf(homeOf(invocation));
  const hooked = HOOK_AGENTS.find((one) => one === agent);
  const launch = { env, cwd, timeoutMs: 20_000, input: JSON.stringify({ hook_event_name: "Notification", cwd }) };
  const { ending, status, stderr } = await run([...argv, ...(hooked ? hookArgsOf(hooked) : ["--version"])], launch);
  const complaint = stderr.trim().split("\n").at(-1);
  if (ending !== "exit" || status !== 0 || complaint?.startsWith("sluice hook:"))
    return [
      failed(`${argv[0]} does not run (${complaint || (ending === "exit" ? `status ${status}` : ending)}). ${fix}`),
    ];
  const cli = HAS_SHELL ? (await run([...argv, "--where"], launch)).stdout : CLI_ARGV[1];
  return cli === CLI_ARGV[1] ? [] : [warning(`It runs another installation of Sluice, ${cli}. ${fix}`)];
}

function checkLogin(invocation: Invocation): Finding[] {
  if (existsSync(loginPathOf(invocation))) return [];
  const fault = invocation.env.SLUICE_TOKEN
    ? "It has the team's skills only when it is started with SLUICE_URL and SLUICE_TOKEN."
    : "It has no login, so none of the team's skills arrive.";
  return [warning(`${fault} Run \`sluice login URL\`.`)];
}

async function checkAgent(agent: Agent, invocation: Invocation): Promise<Finding[]> {
  const fix = `Run \`sluice setup ${agent}\`.`;
  const { wasThere, changes, steps, obstacles, isUntrusted, hasLauncher } = planSetup(agent, invocation);
  // The launcher is judged by running it.
  const stale = [...changes, ...steps]
    .map(({ path }) => path)
    .filter((path) => path !== launcherOf(homeOf(invocation)));
  if (!wasThere && stale.length > 0)
    return [warning(`${AGENT_TITLES[agent]} is here, and does not use Sluice. ${fix}`)];

  const findings = obstacles.map(failed);
  if (isUntrusted)
    findings.push(failed(`${AGENT_TITLES[agent]} does not trust Sluice's hooks, and skips them. ${fix}`));
  else if (stale.length > 0)
    findings.push(failed(`Sluice's part of ${stale.join(", ")} is missing or out of date. ${fix}`));
  else if (hasLauncher) findings.push(...(await checkLauncher(agent, invocation, fix)));
  findings.push(...checkLogin(invocation));
  const works = `${AGENT_TITLES[agent]} is set up${hasLauncher ? ", and Sluice runs from there" : ""}`;
  return findings.length > 0 ? findings : [{ status: "ok", message: works }];
}

/** One agent's fault hides nothing of the others. */
export async function checkAgents(invocation: Invocation, agents = findAgents(invocation)): Promise<Check[]> {
  const checks = agents.map(async (agent) => {
    const findings = await checkAgent(agent, invocation).catch((error) => [failed(messageOf(error))]);
    return findings.map((finding) => ({ topic: agent, ...finding }));
  });
  return (await Promise.all(checks)).flat();
}
