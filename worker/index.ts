import { type Context, Hono } from "hono";
import { SluiceError } from "../shared/errors.ts";
import { openApiDocument } from "./api.ts";
import type { Bindings } from "./bindings.ts";
import { consoleEdge } from "./console/edge.tsx";
import { BASE } from "./console/paths.ts";
import { bearerToken } from "./http/auth.ts";
import { drainUnreadBody } from "./http/drain.ts";
import { errorResponse, notFound } from "./http/errors.ts";

export { Catalog } from "./catalog.ts";

const app = new Hono<{ Bindings: Bindings }>();

app.use(drainUnreadBody);
app.get("/healthz", (c) => c.json({ ok: true }));
app.get("/openapi.json", (c) => c.json(openApiDocument()));

// The API runs inside the Durable Object. A request then costs one round trip, token check included, and its work
// counts against the object's 30 s of CPU, not the 10 ms that the Free plan gives a Worker.
function catalogOf({ env }: Context<{ Bindings: Bindings }>): DurableObjectStub {
  if (env.SLUICE_ADMIN_TOKEN?.trim()) return env.CATALOG.getByName("team");
  throw new SluiceError(
    "not_configured",
    "This Worker has no admin secret, so it refuses everyone. Set one: wrangler secret put SLUICE_ADMIN_TOKEN",
  );
}

app.all("/v1/*", (c) => {
  const catalog = catalogOf(c);
  // Throws when there is none, so that anonymous traffic never wakes the object.
  bearerToken(c);
  return catalog.fetch(c.req.raw);
});
app.get("/shared/:key{[0-9a-f]{48}}/*", (c) => catalogOf(c).fetch(c.req.raw));
app.get("/", (c) => c.redirect(BASE));
app.route("/", consoleEdge(catalogOf));

app.notFound(notFound);
app.onError(errorResponse);

export default app;
