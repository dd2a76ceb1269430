import { OpenAPIHono } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { ErrorBody } from "../../shared/api/errors.ts";
import { SluiceError } from "../../shared/errors.ts";
import { formatBytes, LIMITS } from "../../shared/limits.ts";
import { type Action, LEAST_ROLE } from "../access/can.ts";
import type { Gate } from "../store/gate.ts";
import type { Store } from "../store/store.ts";
import { allow } from "./auth.ts";

export interface ApiEnv {
  Bindings: { gate: Gate };
  Variables: { store: Store };
}

const ISSUES_SHOWN = 5;

export const createRouter = () =>
  new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (result.success) return;
      const issues = result.error.issues.slice(0, ISSUES_SHOWN);
      const reasons = issues.map(({ path, message }) => `${z.core.toDotPath(path) || "body"}: ${message}`);
      throw new SluiceError("invalid_request", reasons.join("; "));
    },
  });

export const limitBody = (maxSize: number): MiddlewareHandler<ApiEnv> =>
  bodyLimit({
    maxSize,
    onError() {
      throw new SluiceError("too_large", `The request is over the limit of ${formatBytes(maxSize)}. Send it in parts.`);
    },
  });

/** The part of a route that says who may call it, to the router and to the OpenAPI document alike. */
export const access = (action: Action, maxBodyBytes: number = LIMITS.jsonBytes) => ({
  description: `Least role: ${LEAST_ROLE[action]}.`,
  middleware: [allow(action), limitBody(maxBodyBytes)],
});

const json = <T extends z.ZodType>(schema: T) => ({ "application/json": { schema } });

export const jsonBody = <T extends z.ZodType>(schema: T) => ({ required: true, content: json(schema) });

export const jsonReply = <T extends z.ZodType>(description: string, schema: T) => ({
  description,
  content: json(schema),
});

export const failures = { "4XX": jsonReply("Refused", ErrorBody), "5XX": jsonReply("Failed", ErrorBody) };

export const binary = { type: "string", format: "binary" } as const;
export const archiveReply = { description: "A gzipped tar file", content: { "application/gzip": { schema: binary } } };
