import type { Context, MiddlewareHandler } from "hono";
import { distinctRemoteAddr, expandIPv6 } from "hono/utils/ipaddr";
import { SluiceError } from "../../shared/errors.ts";
import { type Action, authorize } from "../access/can.ts";
import type { ApiEnv } from "./router.ts";

const WHERE_TO_GET_ONE =
  "An admin makes one with `sluice token create`; the first admin token is the Worker's SLUICE_ADMIN_TOKEN secret.";

export function bearerToken(c: Context): string {
  const token = /^Bearer +(.+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
  if (token) return token;
  throw new SluiceError("unauthorized", `Send a token as \`Authorization: Bearer …\`. ${WHERE_TO_GET_ONE}`);
}

/** Cloudflare sets this, whatever the client sent. One IPv6 host has a whole /64, so that is its address. */
export function addressOf(c: Context): string {
  const address = c.req.header("CF-Connecting-IP") ?? "unknown";
  return distinctRemoteAddr(address) === "IPv6" ? `${expandIPv6(address).split(":", 4).join(":")}::/64` : address;
}

export const authenticate: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const store = await c.env.gate.withToken(bearerToken(c));
  if (!store) {
    const fix = c.env.gate.signIns.provider ? "Run `sluice login` to sign in." : WHERE_TO_GET_ONE;
    throw new SluiceError("unauthorized", `The token is unknown or revoked. ${fix}`);
  }
  c.set("store", store);
  return next();
};

/** Refuses whoever can do this to no record at all. The store asks again, of the record. */
export const allow =
  (action: Action): MiddlewareHandler<ApiEnv> =>
  (c, next) => {
    authorize(c.var.store.principal, action);
    return next();
  };
