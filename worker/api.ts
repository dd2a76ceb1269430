import { authenticate } from "./http/auth.ts";
import { createRouter } from "./http/router.ts";
import { accounts } from "./routes/accounts.ts";
import { backup } from "./routes/backup.ts";
import { decisions } from "./routes/decisions.ts";
import { feedback } from "./routes/feedback.ts";
import { governance } from "./routes/governance.ts";
import { health } from "./routes/health.ts";
import { machines } from "./routes/machines.ts";
import { mcp } from "./routes/mcp.ts";
import { publishes } from "./routes/publishes.ts";
import { records } from "./routes/records.ts";
import { reviews } from "./routes/reviews.ts";
import { scopes } from "./routes/scopes.ts";
import { signIn } from "./routes/sign-in.ts";
import { snapshots } from "./routes/snapshots.ts";
import { subscriptions } from "./routes/subscriptions.ts";
import { teams } from "./routes/teams.ts";
import { tokens } from "./routes/tokens.ts";
import { usage } from "./routes/usage.ts";
import { views } from "./routes/views.ts";

export const api = createRouter();

api.use("/v1/*", authenticate);
const routers = [
  records,
  snapshots,
  publishes,
  reviews,
  governance,
  scopes,
  subscriptions,
  decisions,
  views,
  usage,
  health,
  machines,
  feedback,
  tokens,
  teams,
  accounts,
  backup,
  mcp,
];
for (const router of routers) api.route("/v1", router);
api.route("/sign-in", signIn);

api.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });

export const openApiDocument = () =>
  api.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Sluice", version: "1", description: "A team's catalog of skills for coding agents." },
    security: [{ bearer: [] }],
  });
