import type { MiddlewareHandler } from "hono";
import { SluiceError } from "../../shared/errors.ts";

/** Refuses what another site's page has a browser send. Other clients send no `Origin`. */
export const refuseForeignOrigin: MiddlewareHandler = (c, next) => {
  const origin = c.req.header("Origin");
  if (origin === undefined || origin === new URL(c.req.url).origin) return next();
  throw new SluiceError("forbidden", "Another site's page may not call this. Connect without an `Origin` header.");
};
