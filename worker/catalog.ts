import { DurableObject } from "cloudflare:workers";
import { openApiDocument } from "./api.ts";
import { app } from "./app.ts";
import type { Bindings } from "./bindings.ts";
import { errorResponse } from "./http/errors.ts";
import { Core } from "./store/core.ts";
import { Database } from "./store/database.ts";
import { Gate } from "./store/gate.ts";

/** The team's one Durable Object. It serves all that needs the catalog, and does the upkeep that no request should wait for. */
export class Catalog extends DurableObject<Bindings> {
  #core?: Core;

  /** Not in the constructor, so that a database which cannot be opened is reported like any other error. */
  async #open(): Promise<Core> {
    if (!this.#core) {
      const db = new Database(this.ctx.storage);
      db.migrate();
      this.#core = new Core(this.ctx.storage, db, this.env);
      await this.#core.scheduleUpkeep();
    }
    if (this.#core.restorer.resume()) await this.#core.scheduleUpkeep();
    return this.#core;
  }

  override async fetch(request: Request): Promise<Response> {
    if (new URL(request.url).pathname === "/openapi.json") return Response.json(openApiDocument());
    const serve = async (core: Core) => {
      const { rowsWritten } = core.db;
      const response = await app.fetch(request, { gate: new Gate(core) });
      if (request.method !== "GET" && core.db.rowsWritten > rowsWritten) await core.scheduleUpkeep();
      return response;
    };
    return this.#open().then(serve, errorResponse);
  }

  override async alarm(): Promise<void> {
    await (await this.#open()).upkeep();
  }
}
