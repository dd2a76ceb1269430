import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { NewToken, Principal, TokenInfo, TokenList, TokenName, TokenRequest } from "../../shared/api/tokens.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const tokens = createRouter();

tokens.openapi(
  createRoute({
    method: "get",
    path: "/whoami",
    summary: "Who holds the token sent, with their role and teams",
    ...access("read"),
    responses: { 200: jsonReply("The caller", Principal), ...failures },
  }),
  (c) => c.json(c.var.store.principal, 200),
);

tokens.openapi(
  createRoute({
    method: "post",
    path: "/tokens",
    summary: "Create a token",
    ...access("administer"),
    request: { body: jsonBody(TokenRequest) },
    responses: { 201: jsonReply("The token", NewToken), ...failures },
  }),
  (c) =>
    c.json(c.var.store.admin.tokens.create(c.req.valid("json"), c.var.store.principal), 201, {
      "Cache-Control": "no-store",
    }),
);

tokens.openapi(
  createRoute({
    method: "get",
    path: "/tokens",
    summary: "List tokens, revoked ones included",
    ...access("administer"),
    responses: { 200: jsonReply("The tokens, without their secrets", TokenList), ...failures },
  }),
  (c) => c.json({ tokens: c.var.store.admin.tokens.list() }, 200),
);

tokens.openapi(
  createRoute({
    method: "delete",
    path: "/tokens/{name}",
    summary: "Revoke a token",
    ...access("administer"),
    request: { params: z.object({ name: TokenName }) },
    responses: { 200: jsonReply("The revoked token", TokenInfo), ...failures },
  }),
  (c) => c.json(c.var.store.admin.tokens.revoke(c.req.valid("param").name, c.var.store.principal.name), 200),
);
