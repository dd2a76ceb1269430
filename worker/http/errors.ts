import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Problem } from "../../shared/api/errors.ts";
import { ERROR_STATUS, overQuota, SluiceError } from "../../shared/errors.ts";
import { DAY_MS } from "../../shared/limits.ts";
import { isOverloaded, spentQuotaOf } from "../cloudflare.ts";
import { logEntryOf } from "./log.ts";

/** What a client is told of an error. A surprise is logged, and its text stays here. */
export function problemOf(error: unknown): Problem {
  if (error instanceof SluiceError) {
    const { code, message } = error;
    return { code: code in ERROR_STATUS ? (code as Problem["code"]) : "not_configured", message };
  }
  if (error instanceof HTTPException && error.status < 500) {
    return { code: "invalid_request", message: `${error.message}. Send JSON with Content-Type: application/json.` };
  }
  const quota = spentQuotaOf(error);
  if (quota) return problemOf(overQuota(quota));
  if (isOverloaded(error)) {
    return { code: "rate_limited", message: "The Worker is overloaded, and a retry adds to that. Wait a minute." };
  }
  console.error(logEntryOf(error));
  return { code: "internal", message: "The Worker failed. Try again; an admin can see why in the Worker's logs." };
}

const HEADERS: Partial<Record<Problem["code"], Record<string, string>>> = {
  unauthorized: { "WWW-Authenticate": 'Bearer realm="sluice"' },
  busy: { "Retry-After": "1" },
  rate_limited: { "Retry-After": "60" },
};

export function errorResponse(error: unknown): Response {
  const problem = problemOf(error);
  const untilMidnight = Math.ceil((DAY_MS - (Date.now() % DAY_MS)) / 1000);
  const headers = spentQuotaOf(error) ? { "Retry-After": String(untilMidnight) } : HEADERS[problem.code];
  return Response.json({ error: problem }, { status: ERROR_STATUS[problem.code], headers });
}

export const notFound = (c: Context): Response =>
  errorResponse(new SluiceError("not_found", `There is no ${c.req.method} ${c.req.path}. See /openapi.json.`));
