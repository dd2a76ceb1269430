import type { MiddlewareHandler } from "hono";
import { foldName } from "../../../shared/records/names.ts";

/** Sends /console/records/Deploy-Web on to the name's one spelling. */
export const foldNameInPath: MiddlewareHandler = async (c, next) => {
  const typed = c.req.param("name")!;
  const name = foldName(typed);
  if (c.req.method !== "GET" || !name || name === typed) return next();
  const { pathname, search } = new URL(c.req.url);
  return c.redirect(pathname.split("/").with(3, encodeURIComponent(name)).join("/") + search);
};
