import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Problem } from "../../shared/api/errors.ts";
import { ERROR_STATUS, SluiceError } from "../../shared/errors.ts";

/** What a client is told of an error. A surprise is logged, and its text stays here. */
export function problemOf(error: unknown): Problem {
  if (error instanceof SluiceError) {
    const { code, message } = error;
    return { code: code in ERROR_STATUS ? (code as Problem["code"]) : "not_configured", message };
  }
  if (error instanceof HTTPException && error.status < 500) {
    return { code: "invalid_request", message: `${error.message}. Send JSON with Content-Type: application/json.` };
  }
  console.error(error);
  return { code: "internal", message: "The Worker failed. Try again; an admin can see why with `wrangler tail`." };
}

const HEADERS: Partial<Record<Problem["code"], Record<string, string>>> = {
  unauthorized: { "WWW-Authenticate": 'Bearer realm="sluice"' },
  busy: { "Retry-After": "1" },
  rate_limited: { "Retry-After": "60" },
};

export function errorResponse(error: unknown): Response {
  const problem = problemOf(error);
  return Response.json({ error: problem }, { status: ERROR_STATUS[problem.code], headers: HEADERS[problem.code] });
}

export const notFound = (c: Context): Response =>
  errorResponse(new SluiceError("not_found", `There is no ${c.req.method} ${c.req.path}. See /openapi.json.`));
