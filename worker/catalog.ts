import { DurableObject } from "cloudflare:workers";
import { api } from "./api.ts";
import type { Bindings } from "./bindings.ts";
import { errorResponse } from "./http/errors.ts";
import { Store } from "./store/store.ts";

/** The team's one Durable Object. It serves `/v1`, and does the upkeep that no request should wait for. */
export class Catalog extends DurableObject<Bindings> {
  #store?: Store;

  /** Not in the constructor, so that a database which cannot be opened is reported like any other error. */
  async #open(): Promise<Store> {
    if (!this.#store) {
      this.#store = new Store(this.ctx.storage, this.env);
      await this.#store.scheduleUpkeep();
    }
    return this.#store;
  }

  override async fetch(request: Request): Promise<Response> {
    return this.#open().then((store) => api.fetch(request, { store }), errorResponse);
  }

  override async alarm(): Promise<void> {
    await (await this.#open()).upkeep();
  }
}
