import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { SluiceError } from "../../shared/errors.ts";
import { storedJson, writeDurable } from "../lib/files.ts";
import { isLoopback } from "../lib/proxy.ts";
import { homeOf, type Invocation } from "./places.ts";

export interface Login {
  url: string;
  token: string;
}

const loginFile = storedJson(1, { url: z.string(), token: z.string(), isSignIn: z.boolean().optional() }, writeDurable);

export const loginPathOf = (invocation: Invocation): string => join(homeOf(invocation), "login.json");

/** The Worker's address in one spelling. The messages leave it out, in case a token was pasted in its place. */
export function parseWorkerUrl(text: string): string {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SluiceError("no_login", "The Worker's URL must look like https://sluice.example.workers.dev.");
  }
  if (url.protocol === "http:" && !isLoopback(url)) {
    throw new SluiceError("no_login", "Plain http would send the token unencrypted. Give the Worker's https URL.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Checked here because `fetch` quotes a header value that it rejects. */
export function parseToken(text: string): string {
  if (/^[ -~]+$/.test(text.trim())) return text.trim();
  throw new SluiceError("no_login", "The token is empty or has characters that no token has. Copy it again.");
}

function readSavedLogin(path: string): Login | undefined {
  if (!existsSync(path)) return undefined;
  const saved = loginFile.read(path);
  if (saved) return saved;
  throw new SluiceError("no_login", `${path} cannot be read. Run \`sluice login\` again.`);
}

/** The environment's login, else the saved one. A saved token is only ever sent to the URL saved with it. */
export function findLogin(invocation: Invocation): Login | undefined {
  const { SLUICE_URL, SLUICE_TOKEN } = invocation.env;
  const saved = SLUICE_URL && SLUICE_TOKEN ? undefined : readSavedLogin(loginPathOf(invocation));
  const address = SLUICE_URL || saved?.url;
  if (!address) {
    if (SLUICE_TOKEN) throw new SluiceError("no_login", "SLUICE_TOKEN is set without SLUICE_URL. Set both.");
    return undefined;
  }
  const url = parseWorkerUrl(address);
  const token = SLUICE_TOKEN || (saved?.url === url ? saved.token : undefined);
  if (!token) throw new SluiceError("no_login", `No token for ${url}. Set SLUICE_TOKEN, or run \`sluice login\`.`);
  return { url, token: parseToken(token) };
}

/** The saved login, if it came from signing in and so can be ended at the Worker. */
export function savedSignIn(invocation: Invocation): Login | undefined {
  try {
    const saved = loginFile.read(loginPathOf(invocation));
    return saved?.isSignIn ? saved : undefined;
  } catch {
    // Logging in or out is how a file that cannot be read is mended.
    return undefined;
  }
}

export const saveLogin = (invocation: Invocation, login: Login & { isSignIn?: boolean }): void =>
  loginFile.write(loginPathOf(invocation), login);
