import type { Context, MiddlewareHandler } from "hono";
import { ROLES, type Role } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { ApiEnv } from "./router.ts";

const WHERE_TO_GET_ONE =
  "An admin makes one with `sluice token create`; the first admin token is the Worker's SLUICE_ADMIN_TOKEN secret.";

export function bearerToken(c: Context): string {
  const token = /^Bearer +(.+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
  if (token) return token;
  throw new SluiceError("unauthorized", `Send a token as \`Authorization: Bearer …\`. ${WHERE_TO_GET_ONE}`);
}

export const authenticate: MiddlewareHandler<ApiEnv> = (c, next) => {
  const caller = c.env.store.tokens.identify(sha256(bearerToken(c)));
  if (!caller) throw new SluiceError("unauthorized", `The token is unknown or revoked. ${WHERE_TO_GET_ONE}`);
  c.set("caller", caller);
  return next();
};

export const requireRole =
  (needed: Role): MiddlewareHandler<ApiEnv> =>
  (c, next) => {
    const { role } = c.get("caller");
    if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return next();
    throw new SluiceError("forbidden", `This needs the ${needed} role, and the token has ${role}. Ask an admin.`);
  };
