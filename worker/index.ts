import { type Context, Hono } from "hono";
import { SluiceError } from "../shared/errors.ts";
import type { Bindings } from "./bindings.ts";
import { consoleEdge } from "./console/edge.tsx";
import { BASE } from "./console/paths.ts";
import { bearerToken } from "./http/auth.ts";
import { drainUnreadBody } from "./http/drain.ts";
import { errorResponse, notFound } from "./http/errors.ts";
import { refuseForeignOrigin } from "./http/origin.ts";
import { providerOf, required } from "./sign-in/provider.ts";

export { Catalog } from "./catalog.ts";

const CATALOG_NAME = "team";

const app = new Hono<{ Bindings: Bindings }>();

app.use(drainUnreadBody);
app.get("/healthz", (c) => c.json({ ok: true }));

// The API runs inside the Durable Object. A request then costs one round trip, token check included, and its work
// counts against the object's 30 s of CPU, not the 10 ms that the Free plan gives a Worker.
function catalogOf({ env }: Context<{ Bindings: Bindings }>): DurableObjectStub {
  if (env.SLUICE_ADMIN_TOKEN?.trim()) return env.CATALOG.getByName(CATALOG_NAME);
  throw new SluiceError(
    "not_configured",
    "This Worker has no admin secret, so it refuses everyone. Set one: wrangler secret put SLUICE_ADMIN_TOKEN",
  );
}

let openApi: string | undefined;

// Building it takes more than those 10 ms too. It is kept, since anyone may ask.
app.get("/openapi.json", async (c) => {
  if (!openApi) {
    const response = await c.env.CATALOG.getByName(CATALOG_NAME).fetch(new Request(c.req.url));
    if (!response.ok) return response;
    openApi = await response.text();
  }
  return c.body(openApi, 200, { "Content-Type": "application/json" });
});
// MCP's transport rules require this.
app.use("/v1/mcp", refuseForeignOrigin);
app.all("/v1/*", (c) => {
  const catalog = catalogOf(c);
  // Throws when there is none, so that anonymous traffic never wakes the object.
  bearerToken(c);
  return catalog.fetch(c.req.raw);
});
app.post("/sign-in/*", (c) => {
  // Throws when there is none, for the same reason.
  required(providerOf(c.env));
  return catalogOf(c).fetch(c.req.raw);
});
app.on("GET", ["/shared/:key{[0-9a-f]{48}}", "/shared/:key{[0-9a-f]{48}}/*"], (c) => catalogOf(c).fetch(c.req.raw));
app.get("/", (c) => c.redirect(BASE));
app.route("/", consoleEdge(catalogOf));

app.notFound(notFound);
app.onError(errorResponse);

export default app;
