// A visit to the provider. All of it is kept in the browser's own cookie, so that no other browser can finish it.
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { CONFIRM_SECONDS } from "../../../shared/api/sign-in.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { newAttempt, type Provider } from "../../sign-in/provider.ts";
import { href } from "../paths.ts";
import { scopeOf } from "./cookie.ts";

const NAME = "sluice_attempt";

const Attempt = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  /** The page to go on to. */
  next: z.string().optional(),
  /** The code of the machine that was approved, if it is not the browser that signs in. */
  code: z.string().optional(),
});
type Attempt = z.infer<typeof Attempt>;

/** Gives the provider's page. */
export async function startAttempt(c: Context, provider: Provider, purpose: { next: string } | { code: string }) {
  const attempt = newAttempt();
  const page = await provider.start(attempt, new URL(href(["sign-in", "callback"]), c.req.url).href);
  const value = String(new URLSearchParams({ ...attempt, ...purpose }));
  setCookie(c, NAME, value, { ...scopeOf(c), httpOnly: true, sameSite: "Lax", maxAge: CONFIRM_SECONDS });
  return page;
}

/** The attempt that the provider is answering. */
export function attemptOf(c: Context): Attempt {
  const { data } = Attempt.safeParse(Object.fromEntries(new URLSearchParams(getCookie(c, NAME, scopeOf(c).prefix))));
  if (data && data.state === c.req.query("state")) return data;
  throw new SluiceError(
    "invalid_request",
    "This sign-in took too long, or began in another browser or tab. Start again.",
  );
}

export const endAttempt = (c: Context): void => void deleteCookie(c, NAME, scopeOf(c));
