import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { failureOf, messageOf, SluiceError } from "../../../shared/errors.ts";
import { CheckLog } from "../../catalog/check-log.ts";
import { TeamClient } from "../../catalog/team/client.ts";
import { checkPathOf, teamFolderOf } from "../../catalog/team/folders.ts";
import { purgeOtherTeams, purgeTeams } from "../../catalog/team/purge.ts";
import { type Login, loginPathOf, parseToken, parseWorkerUrl, savedSignIn, saveLogin } from "../../settings/login.ts";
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

export type LoginOptions = JsonOption & { token?: string; code?: boolean; paste?: boolean };

/** A token that is piped in, or else a sign-in, or where the Worker offers none, a token that is pasted. */
async function obtainToken(url: string, { code, paste }: LoginOptions): Promise<{ token: string; isSignIn?: boolean }> {
  if (paste) return { token: await askForToken() };
  const piped = code || process.stdin.isTTY ? undefined : await askForToken();
  if (piped) return { token: piped };
  const { signIn } = await import("../sign-in.ts");
  try {
    return { token: await signIn(url, { byCode: code }), isSignIn: true };
  } catch (error) {
    const failure = failureOf(error);
    if (failure.code === "not_found" && code)
      throw new SluiceError("no_login", "This Worker has no identity provider. Leave out --code, and give a token.");
    if (failure.code === "not_found") return { token: piped ?? (await askForToken()) };
    if (failure.code !== "not_configured" || code || !process.stdin.isTTY) throw error;
    warn(failure.message);
    return { token: await askForToken() };
  }
}

/** Whether the Worker has ended it. */
async function end(signIn: Login): Promise<boolean> {
  const { endSignIn } = await import("../sign-in.ts");
  try {
    await endSignIn(signIn);
    return true;
  } catch (error) {
    warn(`This machine's earlier sign-in is forgotten here, but was not ended at the Worker. ${messageOf(error)}`);
    return false;
  }
}

export async function logIn(address: string | undefined, options: LoginOptions) {
  const { SLUICE_URL, SLUICE_TOKEN } = invocation.env;
  const url = parseWorkerUrl(address ?? SLUICE_URL ?? "");
  const isOtherWorker = SLUICE_URL && parseWorkerUrl(SLUICE_URL) !== url;
  const given =
    options.token ?? (isOtherWorker || options.code || options.paste ? undefined : SLUICE_TOKEN || undefined);
  const obtained = given === undefined ? await obtainToken(url, options) : { token: given };
  const token = parseToken(obtained.token);
  const caller = await new TeamClient({ url, token }).whoami();
  const earlier = savedSignIn(invocation);
  saveLogin(invocation, { ...(earlier?.token === token ? earlier : obtained), url, token });
  if (earlier && earlier.token !== token) await end(earlier);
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
    .option("--token <token>", "the token (default: SLUICE_TOKEN, else standard input, else sign in or paste one)")
    .option("--code", "sign in with a code to confirm in any browser, and open none here")
    .option("--paste", "ask for a token, even where you could sign in");

export function addLogin(program: Command): void {
  withLoginArguments(program.command("login"))
    .summary("sign in, or save a token for this machine")
    .description(
      "Sign in with your company account, or check a token, and save the login in a file that only you can read.",
    )
    .action(async (address: string | undefined, options: LoginOptions) =>
      print(options, await logIn(address, options), describeLogin),
    );

  program
    .command("logout")
    .description("end the sign-in, forget the saved login, and delete the cached team skills")
    .action(async (options: JsonOption) => {
      const path = loginPathOf(invocation);
      const signIn = savedSignIn(invocation);
      rmSync(path, { force: true });
      const [problem] = purgeTeams(homeOf(invocation));
      const isEnded = signIn && (await end(signIn));
      if (problem) {
        const fix = "Make it writable, and run `sluice logout` again.";
        throw new SluiceError("storage", `Logged out, but a cached team skill was not deleted: ${problem}. ${fix}`);
      }
      print(options, { removed: path }, () =>
        signIn
          ? `Logged out.${isEnded ? " The sign-in has ended." : ""}`
          : "Logged out. The token works until an admin revokes it.",
      );
    });
}
