import { Hono } from "hono";
import { api } from "./api.ts";
import { consoleApp } from "./console/app.ts";
import { linkPage } from "./console/pages/link.tsx";
import { drainUnreadBody } from "./http/drain.ts";
import { errorResponse, notFound } from "./http/errors.ts";
import type { ApiEnv } from "./http/router.ts";
import { sharedIndex } from "./routes/shared-index.ts";

/** Every route that needs the catalog. It runs inside the Durable Object. */
export const app = new Hono<ApiEnv>();

app.use(drainUnreadBody);
app.route("/", api);
app.route("/", sharedIndex);
app.route("/", linkPage);
app.route("/", consoleApp);
app.notFound(notFound);
app.onError(errorResponse);
