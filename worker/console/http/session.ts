import type { Context, MiddlewareHandler } from "hono";
import { type Action, can } from "../../access/can.ts";
import type { ApiEnv } from "../../http/router.ts";
import type { Flash } from "../../store/sessions.ts";
import { clearSessionCookie, sessionIdOf, toSignIn } from "./cookie.ts";

export type PageContext = Context<ApiEnv>;

export const requireSession: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const store = await c.env.gate.withSession(sessionIdOf(c) ?? "");
  if (!store) {
    clearSessionCookie(c);
    return toSignIn(c, { ended: true });
  }
  c.set("store", store);
  await next();
};

/** For what a page offers. The store decides again when it is asked for. */
export const may = (c: PageContext, action: Action): boolean => can(c.var.store.principal, action);

export const maintains = (c: PageContext, name: string): boolean => c.var.store.governance.maintains(name);

/** Ends a form's POST with a redirect to a page that says what was done, so that a reload repeats nothing. */
export function confirm(c: PageContext, location: string, flash: Flash): Response {
  c.env.gate.sessions.leaveFlash(sessionIdOf(c)!, flash);
  return c.redirect(location, 303);
}

export const takeFlash = (c: PageContext): Flash | undefined => c.env.gate.sessions.takeFlash(sessionIdOf(c)!);
