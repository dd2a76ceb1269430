import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { Account, AccountList, Belongings, Offboarded, OffboardRequest } from "../../shared/api/accounts.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const accounts = createRouter();

const params = z.object({ account: z.string().describe("A name or an id.") });

accounts.openapi(
  createRoute({
    method: "get",
    path: "/accounts",
    summary: "List the people and jobs, those who have left included",
    ...access("administer"),
    responses: { 200: jsonReply("The accounts", AccountList), ...failures },
  }),
  (c) => c.json({ accounts: c.var.store.accounts.list() }, 200),
);

accounts.openapi(
  createRoute({
    method: "get",
    path: "/accounts/{account}",
    summary: "An account, with all that offboarding it would end or hand over",
    ...access("administer"),
    request: { params },
    responses: { 200: jsonReply("What it has", Belongings), ...failures },
  }),
  (c) => c.json(c.var.store.admin.offboarding.belongingsOf(c.req.valid("param").account), 200),
);

accounts.openapi(
  createRoute({
    method: "post",
    path: "/accounts/{account}/offboard",
    summary: "End someone's access, and end or hand over what they leave behind",
    ...access("administer"),
    request: { params, body: jsonBody(OffboardRequest) },
    responses: { 200: jsonReply("What it had, and what was handed over", Offboarded), ...failures },
  }),
  (c) => c.json(c.var.store.admin.offboarding.offboard(c.req.valid("param").account, c.req.valid("json")), 200),
);

accounts.openapi(
  createRoute({
    method: "post",
    path: "/accounts/{account}/readmit",
    summary: "Let someone who was offboarded sign in again, to a new account",
    ...access("administer"),
    request: { params },
    responses: { 200: jsonReply("The account that they had", Account), ...failures },
  }),
  (c) => c.json(c.var.store.admin.identities.readmit(c.req.valid("param").account, c.var.store.principal), 200),
);
