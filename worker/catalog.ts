import { DurableObject } from "cloudflare:workers";
import { Hono } from "hono";
import { api, openApiDocument } from "./api.ts";
import type { Bindings } from "./bindings.ts";
import { consoleApp } from "./console/app.ts";
import { drainUnreadBody } from "./http/drain.ts";
import { errorResponse, notFound } from "./http/errors.ts";
import type { ApiEnv } from "./http/router.ts";
import { sharedIndex } from "./routes/shared-index.ts";
import { Store } from "./store/store.ts";

const app = new Hono<ApiEnv>();

app.use(drainUnreadBody);
app.route("/", api);
app.route("/", sharedIndex);
app.route("/", consoleApp);
app.notFound(notFound);
app.onError(errorResponse);

/** The team's one Durable Object. It serves all that needs the catalog, and does the upkeep that no request should wait for. */
export class Catalog extends DurableObject<Bindings> {
  #store?: Store;

  /** Not in the constructor, so that a database which cannot be opened is reported like any other error. */
  async #open(): Promise<Store> {
    if (!this.#store) {
      this.#store = new Store(this.ctx.storage, this.env);
      await this.#store.scheduleUpkeep();
    }
    if (this.#store.restorer.resume()) await this.#store.scheduleUpkeep();
    return this.#store;
  }

  override async fetch(request: Request): Promise<Response> {
    if (new URL(request.url).pathname === "/openapi.json") return Response.json(openApiDocument());
    const serve = async (store: Store) => {
      const response = await app.fetch(request, { store });
      if (request.method !== "GET") await store.scheduleUpkeep();
      return response;
    };
    return this.#open().then(serve, errorResponse);
  }

  override async alarm(): Promise<void> {
    await (await this.#open()).upkeep();
  }
}
