import { createRoute } from "@hono/zod-openapi";
import { Collected, CollectRequest, MachineRequest, MachineTicket } from "../../shared/api/sign-in.ts";
import { KiB } from "../../shared/limits.ts";
import { addressOf, bearerToken } from "../http/auth.ts";
import { createRouter, failures, jsonBody, jsonReply, limitBody } from "../http/router.ts";

/** How a machine gets and gives up a sign-in. These are outside `/v1`, since they need no token that works. */
export const signIn = createRouter();

const open = { security: [], middleware: [limitBody(4 * KiB)] };
const NO_STORE = { "Cache-Control": "no-store" };

signIn.openapi(
  createRoute({
    method: "post",
    path: "/start",
    summary: "Ask for a sign-in, which a person then confirms at /console/sign-in/machine",
    ...open,
    request: { body: jsonBody(MachineRequest) },
    responses: { 201: jsonReply("The code to show", MachineTicket), ...failures },
  }),
  (c) => c.json(c.env.gate.machines.open(c.req.valid("json"), addressOf(c)), 201, NO_STORE),
);

signIn.openapi(
  createRoute({
    method: "post",
    path: "/collect",
    summary: "Take the token of a sign-in, if it has been confirmed",
    ...open,
    request: { body: jsonBody(CollectRequest) },
    responses: { 200: jsonReply("The token, or nothing yet", Collected), ...failures },
  }),
  (c) => c.json(c.env.gate.machines.collect(c.req.valid("json")), 200, NO_STORE),
);

signIn.openapi(
  createRoute({
    method: "post",
    path: "/end",
    summary: "End the sign-in whose token is sent",
    responses: { 204: { description: "It has ended, or there was none" }, ...failures },
  }),
  (c) => {
    c.env.gate.signIns.close(bearerToken(c));
    return c.body(null, 204);
  },
);
