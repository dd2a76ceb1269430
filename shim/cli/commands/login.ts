import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { SluiceError } from "../../../shared/errors.ts";
import { CheckLog } from "../../catalog/check-log.ts";
import { TeamClient } from "../../catalog/team/client.ts";
import { checkPathOf, teamFolderOf } from "../../catalog/team/folders.ts";
import { purgeOtherTeams, purgeTeams } from "../../catalog/team/purge.ts";
import { loginPathOf, parseToken, parseWorkerUrl, saveLogin } from "../../settings/login.ts";
import { homeOf } from "../../settings/places.ts";
import { invocation } from "../context.ts";
import { type JsonOption, print, warn } from "../output.ts";

async function askForToken(): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  const { isCancel, password } = await import("@clack/prompts");
  const answer = await password({ message: "Token", output: process.stderr });
  if (isCancel(answer)) throw new SluiceError("no_login", "Cancelled. Nothing was saved.");
  return answer;
}

export type LoginOptions = JsonOption & { token?: string };

export async function logIn(address: string | undefined, options: LoginOptions) {
  const { SLUICE_URL, SLUICE_TOKEN } = invocation.env;
  const url = parseWorkerUrl(address ?? SLUICE_URL ?? "");
  const isOtherWorker = SLUICE_URL && parseWorkerUrl(SLUICE_URL) !== url;
  const token = parseToken(options.token ?? ((!isOtherWorker && SLUICE_TOKEN) || (await askForToken())));
  const caller = await new TeamClient({ url, token }).whoami();
  saveLogin(invocation, { url, token });
  const home = homeOf(invocation);
  new CheckLog(checkPathOf(teamFolderOf(home, { url, token }), token)).recheckRefusal();
  const [problem] = purgeOtherTeams(home, { url, token });
  if (problem) warn(`Some of another login's skills are still in ${home}: ${problem}. Delete them by hand.`);
  if (isOtherWorker) warn("SLUICE_URL names another Worker, and outranks this login until you unset it.");
  return { url, ...caller };
}

export const describeLogin = ({ url, name, role }: Awaited<ReturnType<typeof logIn>>): string =>
  `Logged in to ${url} as ${name}, with the ${role} role.`;

export const withLoginArguments = (command: Command): Command =>
  command
    .argument("[url]", "the Worker's URL (default: SLUICE_URL)")
    .option("--token <token>", "the token (default: SLUICE_TOKEN, else standard input or a hidden prompt)");

export function addLogin(program: Command): void {
  withLoginArguments(program.command("login"))
    .summary("check a token and save it for this machine")
    .description("Check a token with the Worker, and save it in a file that only you can read.")
    .action(async (address: string | undefined, options: LoginOptions) =>
      print(options, await logIn(address, options), describeLogin),
    );

  program
    .command("logout")
    .description("forget the saved login, and delete the cached team skills")
    .action((options: JsonOption) => {
      const path = loginPathOf(invocation);
      rmSync(path, { force: true });
      const [problem] = purgeTeams(homeOf(invocation));
      if (problem) {
        const fix = "Make it writable, and run `sluice logout` again.";
        throw new SluiceError("storage", `Logged out, but a cached team skill was not deleted: ${problem}. ${fix}`);
      }
      print(options, { removed: path }, () => "Logged out. The token works until an admin revokes it.");
    });
}
