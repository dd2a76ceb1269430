import type { MiddlewareHandler } from "hono";

/** Reads and drops the body of a refused request. A client that is still sending would see a reset, not the reason. */
export const drainUnreadBody: MiddlewareHandler = async (c, next) => {
  await next();
  const { body, bodyUsed } = c.req.raw;
  if (body && !bodyUsed && !body.locked) await body.pipeTo(new WritableStream()).catch(() => {});
};
