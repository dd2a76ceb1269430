import { authenticate } from "./http/auth.ts";
import { drainUnreadBody } from "./http/drain.ts";
import { errorResponse, notFound } from "./http/errors.ts";
import { createRouter } from "./http/router.ts";
import { decisions } from "./routes/decisions.ts";
import { publishes } from "./routes/publishes.ts";
import { records } from "./routes/records.ts";
import { snapshots } from "./routes/snapshots.ts";
import { subscriptions } from "./routes/subscriptions.ts";
import { tokens } from "./routes/tokens.ts";
import { views } from "./routes/views.ts";

export const api = createRouter();

api.use(drainUnreadBody, authenticate);
for (const router of [records, snapshots, publishes, subscriptions, decisions, views, tokens]) api.route("/v1", router);
api.notFound(notFound);
api.onError(errorResponse);

api.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });

export const openApiDocument = () =>
  api.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Sluice", version: "1", description: "A team's catalog of skills for coding agents." },
    security: [{ bearer: [] }],
  });
