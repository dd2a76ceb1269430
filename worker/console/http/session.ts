import type { Context, MiddlewareHandler } from "hono";
import type { ApiEnv } from "../../http/router.ts";
import type { Flash } from "../../store/sessions.ts";
import { clearSessionCookie, sessionIdOf, toSignIn } from "./cookie.ts";

export type PageContext = Context<ApiEnv>;

export const requireSession: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const caller = c.env.store.sessions.identify(sessionIdOf(c) ?? "");
  if (!caller) {
    clearSessionCookie(c);
    return toSignIn(c, { ended: true });
  }
  c.set("caller", caller);
  await next();
};

export const isAdmin = (c: PageContext): boolean => c.get("caller").role === "admin";

/** Ends a form's POST with a redirect to a page that says what was done, so that a reload repeats nothing. */
export function confirm(c: PageContext, location: string, flash: Flash): Response {
  c.env.store.sessions.leaveFlash(sessionIdOf(c)!, flash);
  return c.redirect(location, 303);
}

export const takeFlash = (c: PageContext): Flash | undefined => c.env.store.sessions.takeFlash(sessionIdOf(c)!);
