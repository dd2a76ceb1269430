// Every route of the Worker, with who may use it and a request that it accepts.

const EVERYONE = ["reader", "member", "contributor", "rival", "maintainer", "admin"];

/**
 * Each route is tried on a record, a team and a submission of `payments`. `member` reads in that team, and `maintainer`
 * maintains it. `rival` maintains another, and `contributor`, who made the submission, is in none.
 */
const GROUPS = [
  [
    ["nobody", "stranger", ...EVERYONE],
    `POST /console/sign-in, POST /console/sign-out, GET /console/sign-in/callback, GET /console/sign-in/machine,
    POST /console/sign-in/machine, POST /sign-in/start, POST /sign-in/collect, POST /sign-in/end,
    GET /shared/:key, GET /shared/:key/,
    GET /shared/:key/.well-known/agent-skills/index.json, GET /shared/:key/.well-known/agent-skills/:name/:file`,
  ],
  [
    EVERYONE,
    `GET /v1/whoami, GET /v1/catalog, GET /v1/records, GET /v1/records/:name, GET /v1/records/:name/versions,
    GET /v1/records/:name/versions/:version, GET /v1/snapshots/:id, GET /v1/subscriptions,
    GET /v1/subscriptions/:name/records, GET /v1/views, GET /v1/usage, POST /v1/usage, POST /v1/decisions,
    GET /v1/health, GET /console/health,
    POST /v1/checks, POST /v1/scores, GET /v1/teams, GET /v1/teams/:name, POST /v1/mcp, GET /v1/mcp, DELETE /v1/mcp,
    GET /console, GET /console/withdrawn, GET /console/records/:name, GET /console/records/:name/files,
    GET /console/records/:name/raw, GET /console/records/:name/history, GET /console/records/:name/diff,
    GET /console/records/:name/usage, GET /console/usage, GET /console/usage/used, GET /console/usage/unused,
    GET /console/playground, POST /console/playground, GET /console/views, GET /console/views/:name,
    GET /v1/machines, GET /console/machines, GET /v1/savings, GET /console/savings,
    GET /v1/feedback, POST /v1/feedback, GET /console/feedback, POST /console/feedback,
    GET /console/records/:name/feedback, POST /console/records/:name/feedback,
    GET /v1/scopes, GET /v1/records/:name/scope, GET /console/connect, GET /console/teams, GET /console/teams/:name`,
  ],
  [
    ["contributor", "rival", "maintainer", "admin"],
    "POST /v1/snapshots, POST /v1/publishes, POST /v1/thefts, GET /v1/reviews, GET /console/reviews",
  ],
  [
    ["contributor", "maintainer", "admin"],
    `GET /v1/reviews/:id, GET /console/reviews/:id, GET /console/reviews/:id/files, GET /console/reviews/:id/raw,
    PUT /v1/reviews/:id/trial, DELETE /v1/reviews/:id/trial, POST /console/reviews/:id/trial,
    POST /console/reviews/:id/trial/withdraw`,
  ],
  [["contributor", "admin"], "POST /v1/reviews/:id/withdraw, POST /console/reviews/:id/withdraw"],
  [
    ["maintainer", "admin"],
    `POST /v1/verdicts, POST /v1/previews, POST /v1/records/:name/rollback, POST /v1/records/:name/revoke,
    POST /v1/records/:name/unrevoke, POST /v1/records/:name/remove, DELETE /v1/records/:name,
    POST /v1/feedback/:id/done, POST /console/feedback/:id/done,
    PUT /v1/records/:name/owner, PUT /v1/teams/:name/members/:account, DELETE /v1/teams/:name/members/:account,
    POST /console/reviews, POST /console/reviews/:id, GET /console/records/:name/rollback,
    POST /console/records/:name/rollback, GET /console/records/:name/revoke, POST /console/records/:name/revoke,
    GET /console/records/:name/unrevoke, POST /console/records/:name/unrevoke, GET /console/records/:name/remove,
    PUT /v1/records/:name/scope, GET /console/records/:name/repositories, POST /console/records/:name/repositories,
    POST /console/records/:name/remove, GET /console/records/:name/owner, POST /console/records/:name/owner,
    POST /console/teams/:name, POST /console/teams/:name/members/:id/remove`,
  ],
  [
    ["admin"],
    `POST /v1/records/:name/erase, POST /v1/reviews/:id/erase, GET /v1/audit, PUT /v1/views/:name,
    POST /v1/views/:name/preview, DELETE /v1/views/:name, POST /v1/views/:name/shares, GET /v1/shares,
    DELETE /v1/shares/:id, GET /v1/tokens, POST /v1/tokens, DELETE /v1/tokens/:name, PUT /v1/teams/:name,
    DELETE /v1/teams/:name, GET /v1/accounts, GET /v1/accounts/:account, POST /v1/accounts/:account/offboard,
    POST /v1/accounts/:account/readmit,
    GET /v1/backup/:part, GET /v1/backup/snapshots/:id, POST /v1/backup/missing, PUT /v1/restores/:id/:part,
    POST /v1/restores/:id, GET /console/records/:name/erase, POST /console/records/:name/erase,
    GET /console/reviews/:id/erase, POST /console/reviews/:id/erase, POST /console/views, POST /console/views/:name,
    POST /console/views/:name/remove, POST /console/views/:name/shares, POST /console/shares/:id/revoke,
    GET /console/tokens, POST /console/tokens, POST /console/tokens/:name/revoke, GET /console/audit,
    POST /console/teams, POST /console/teams/:name/remove, GET /console/people, GET /console/people/:id,
    GET /console/people/:id/offboard, POST /console/people/:id/offboard, POST /console/people/:id/readmit`,
  ],
];

export const PRINCIPALS = GROUPS[0][0];

/** By route, who may use it. */
export const ALLOWED = new Map(GROUPS.flatMap(([who, routes]) => routes.split(/,\s+/).map((route) => [route, who])));

/** The path and the fields of a request about `target`. The fields serve as JSON, as a form and as a query alike. */
export function requestFor(route, target) {
  const { name, snapshot, review, key, mirror, task, base } = target;
  const [method, pattern] = route.split(" ");
  const byCollection = {
    snapshots: snapshot,
    reviews: review,
    subscriptions: mirror,
    shared: key,
    teams: "payments",
    views: "everything",
    tokens: "spare",
    people: "spare",
    members: "spare",
    feedback: target.feedback,
    shares: 1,
    restores: "00000000-0000-4000-8000-000000000000",
  };
  const byParameter = { name, id: review, version: 1, account: "spare", part: "versions", file: `${snapshot}.tar.gz` };
  const fill = (segment, at, all) =>
    segment.startsWith(":") ? (byCollection[all[at - 1]] ?? byParameter[segment.slice(1)]) : segment;
  const path = pattern.split("/").map(fill).join("/");
  const fields = {
    "/v1/decisions": { task, threshold: 0 },
    "/v1/scores": { task, candidates: [] },
    "/v1/thefts": { records: [{ name: task.replaceAll(" ", "-"), description: task, examples: [task] }] },
    "/v1/checks": {
      ownPrompts: true,
      records: [{ name: "mine", description: "Score a chargeback or a refund.", examples: [task] }],
    },
    "/v1/publishes": { base, dryRun: true, records: [{ name: "copy", snapshot }] },
    "/v1/feedback": { kind: "helpful", name },
    "/console/records/:name/feedback": { kind: "helpful" },
    "/v1/previews": { action: "revoke", name },
    "/v1/verdicts": { ids: [review], verdict: "reject" },
    "/v1/usage": { id: crypto.randomUUID(), counts: [{ name, version: 1, offered: 1, loaded: 0, named: 0 }] },
    "/console/playground": { task: `$${name} ${task}` },
    "/console/teams/:name": { member: "spare" },
    "/console/reviews": { ids: review, verdict: "reject" },
  }[pattern];
  return { method, path, fields: fields ?? { reason: "Why not.", verdict: "reject", version: 1, owner: "payments" } };
}

/** By method or tool, the MCP calls about a record. */
export const mcpCallsFor = ({ name, task }) => ({
  skill_search: ["tools/call", { name: "skill_search", arguments: { query: task } }],
  skill_read: ["tools/call", { name: "skill_read", arguments: { name } }],
  "skill_read, pinned": ["tools/call", { name: "skill_read", arguments: { name, version: 1, path: "SKILL.md" } }],
  "skills/list": ["skills/list", {}],
  "skills/get": ["skills/get", { uri: `skill://${name}/SKILL.md` }],
  "resources/list": ["resources/list", {}],
  "resources/read": ["resources/read", { uri: `skill://${name}/SKILL.md` }],
});
