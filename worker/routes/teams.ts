import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { MemberRequest, Team, TeamList, TeamName } from "../../shared/api/teams.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const teams = createRouter();

const params = z.object({ name: TeamName });
const member = params.extend({ account: z.string().describe("A name or an id.") });
const one = { 200: jsonReply("The team", Team), ...failures };
const all = { 200: jsonReply("Every team", TeamList), ...failures };

teams.openapi(
  createRoute({ method: "get", path: "/teams", summary: "List the teams", ...access("read"), responses: all }),
  (c) => c.json({ teams: c.var.store.teams.list(c.var.store.principal) }, 200),
);

teams.openapi(
  createRoute({
    method: "get",
    path: "/teams/{name}",
    summary: "A team and its members",
    ...access("read"),
    request: { params },
    responses: one,
  }),
  (c) => c.json(c.var.store.teams.get(c.req.valid("param").name, c.var.store.principal), 200),
);

teams.openapi(
  createRoute({
    method: "put",
    path: "/teams/{name}",
    summary: "Create a team, unless it exists",
    ...access("administer"),
    request: { params },
    responses: one,
  }),
  (c) => {
    const { teams, principal } = c.var.store;
    const { name } = c.req.valid("param");
    teams.create(name, principal);
    return c.json(teams.get(name, principal), 200);
  },
);

teams.openapi(
  createRoute({
    method: "delete",
    path: "/teams/{name}",
    summary: "Delete a team that owns nothing",
    ...access("administer"),
    request: { params },
    responses: all,
  }),
  (c) => {
    const { teams, principal } = c.var.store;
    teams.remove(c.req.valid("param").name, principal);
    return c.json({ teams: teams.list(principal) }, 200);
  },
);

teams.openapi(
  createRoute({
    method: "put",
    path: "/teams/{name}/members/{account}",
    summary: "Add a member, or change whether they maintain the team",
    ...access("maintain"),
    request: { params: member, body: jsonBody(MemberRequest) },
    responses: one,
  }),
  (c) => {
    const { teams, principal } = c.var.store;
    const { name, account } = c.req.valid("param");
    teams.addMember(name, account, c.req.valid("json").isMaintainer, principal);
    return c.json(teams.get(name, principal), 200);
  },
);

teams.openapi(
  createRoute({
    method: "delete",
    path: "/teams/{name}/members/{account}",
    summary: "Take a member out of a team",
    ...access("maintain"),
    request: { params: member },
    responses: one,
  }),
  (c) => {
    const { teams, principal } = c.var.store;
    const { name, account } = c.req.valid("param");
    teams.removeMember(name, account, principal);
    return c.json(teams.get(name, principal), 200);
  },
);
