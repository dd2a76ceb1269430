import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { SESSION_SECONDS } from "../../store/sessions.ts";
import { BASE, href, senderOf } from "../paths.ts";

const NAME = "sluice_session";

/** `__Host-` makes the cookie Secure, and keeps a sibling on workers.dev from planting one. It needs https. */
export const scopeOf = (c: Context) => (c.req.url.startsWith("https:") ? { prefix: "host" as const } : { path: BASE });

export const sessionIdOf = (c: Context): string | undefined =>
  getCookie(c, NAME, scopeOf(c).prefix)?.match(/^[0-9a-f]{64}$/)?.[0];

/** Lax, so that a link to a review in a chat opens signed in. No GET changes the catalog. */
export const setSessionCookie = (c: Context, id: string): void =>
  setCookie(c, NAME, id, { ...scopeOf(c), httpOnly: true, sameSite: "Lax", maxAge: SESSION_SECONDS });

export const clearSessionCookie = (c: Context): void => void deleteCookie(c, NAME, scopeOf(c));

/** Sends a visitor to sign in, and from there back to the page that they asked for. */
export function toSignIn(c: Context, { ended = false } = {}): Response {
  const { pathname, search } = new URL(c.req.url);
  const isForm = c.req.method === "POST" && pathname !== href(["sign-out"]);
  const page = c.req.method === "GET" ? pathname + search : isForm ? senderOf(c) : BASE;
  return c.redirect(
    href(["sign-in"], { next: page === BASE ? undefined : page, ended: isForm ? "form" : Number(ended) }),
    303,
  );
}
