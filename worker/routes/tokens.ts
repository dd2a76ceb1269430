import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { Caller, NewToken, TokenInfo, TokenList, TokenName, TokenRequest } from "../../shared/api/tokens.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const tokens = createRouter();

tokens.openapi(
  createRoute({
    method: "get",
    path: "/whoami",
    summary: "The name and role of the token sent",
    ...access("reader"),
    responses: { 200: jsonReply("The caller", Caller), ...failures },
  }),
  (c) => c.json(c.get("caller"), 200),
);

tokens.openapi(
  createRoute({
    method: "post",
    path: "/tokens",
    summary: "Create a token",
    ...access("admin"),
    request: { body: jsonBody(TokenRequest) },
    responses: { 201: jsonReply("The token", NewToken), ...failures },
  }),
  (c) =>
    c.json(c.env.store.tokens.create(c.req.valid("json"), c.get("caller").name), 201, { "Cache-Control": "no-store" }),
);

tokens.openapi(
  createRoute({
    method: "get",
    path: "/tokens",
    summary: "List tokens, revoked ones included",
    ...access("admin"),
    responses: { 200: jsonReply("The tokens, without their secrets", TokenList), ...failures },
  }),
  (c) => c.json({ tokens: c.env.store.tokens.list() }, 200),
);

tokens.openapi(
  createRoute({
    method: "delete",
    path: "/tokens/{name}",
    summary: "Revoke a token",
    ...access("admin"),
    request: { params: z.object({ name: TokenName }) },
    responses: { 200: jsonReply("The revoked token", TokenInfo), ...failures },
  }),
  (c) => c.json(c.env.store.tokens.revoke(c.req.valid("param").name, c.get("caller").name), 200),
);
