// Signs this machine in through the company's identity provider. The Worker does the talking to it.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { CONFIRM_SECONDS, Collected, MachineTicket } from "../../shared/api/sign-in.ts";
import { isOutage } from "../../shared/errors.ts";
import { post } from "../catalog/team/client.ts";
import { send, unreachable } from "../catalog/team/transport.ts";
import { parseJson } from "../lib/files.ts";
import { startDetached } from "../lib/process.ts";
import type { Login } from "../settings/login.ts";
import { invocation } from "./context.ts";

const POLL_MS = 2000;
const ROOT = "/sign-in";

async function ask<T>(url: string, path: string, body: unknown, schema: z.ZodType<T>): Promise<T> {
  const bytes = await send({ url, token: "" }, path, { ...post(body), root: ROOT });
  const { data } = schema.safeParse(bytes && parseJson(bytes));
  if (data === undefined) throw unreachable(url, "its reply is not one that Sluice gives");
  return data;
}

/** The command that opens a page on this machine's own screen, if it has one. */
function browserCommand({
  BROWSER,
  SSH_CONNECTION,
  DISPLAY,
  WAYLAND_DISPLAY,
}: NodeJS.ProcessEnv): string[] | undefined {
  if (SSH_CONNECTION) return undefined;
  if (BROWSER) return [BROWSER];
  if (process.platform === "darwin") return ["open"];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return DISPLAY || WAYLAND_DISPLAY ? ["xdg-open"] : undefined;
}

/** The browser brings a proof here, which shows that the person who approved is at this machine. */
async function listen(url: string, onProof: (proof: string) => void) {
  const server = createServer((request, response) => {
    const proof = request.url?.match(/^\/\?proof=([0-9a-f]{64})$/)?.[1];
    if (!proof) return void response.writeHead(404).end();
    response.writeHead(303, { Location: `${url}/console/sign-in/done` }).end(() => onProof(proof));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}

/** Gives a token once the person has confirmed. It throws `not_found` if the Worker has no provider. */
export async function signIn(url: string, { byCode }: { byCode?: boolean }): Promise<string> {
  const browser = byCode ? undefined : browserCommand(invocation.env);
  let proof: string | undefined;
  let nap = new AbortController();
  function onProof(brought: string): void {
    proof = brought;
    nap.abort();
  }
  const listener = browser && (await listen(url, onProof));
  try {
    const machine = hostname().slice(0, 64) || "unnamed";
    const ticket = await ask(url, "/start", { machine, port: listener?.port }, MachineTicket);
    const page = `${url}/console/sign-in/machine`;
    if (browser) {
      const link = `${page}?code=${ticket.code}`;
      console.error(`Approve the sign-in in your browser:\n  ${link}\nWith no browser on this machine, add --code.`);
      startDetached([...browser, link], {});
    } else console.error(`In any browser, open ${page}\nand type the code ${ticket.code}`);
    console.error("To log in with a token instead, add --paste. Waiting…");

    for (const deadline = Date.now() + CONFIRM_SECONDS * 1000; ; ) {
      await sleep(POLL_MS, undefined, { signal: nap.signal }).catch(() => {});
      nap = new AbortController();
      try {
        const { token } = await ask(url, "/collect", { ...ticket, proof }, Collected);
        if (token) return token;
      } catch (error) {
        if (!isOutage(error) || Date.now() > deadline) throw error;
      }
    }
  } finally {
    listener?.close();
  }
}

export const endSignIn = (login: Login) => send(login, "/end", { method: "POST", root: ROOT, timeoutMs: 5000 });
