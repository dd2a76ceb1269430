// The deployed bundle, with routes under /probe that let a benchmark look into its Durable Object.
import worker, { Catalog as Deployed } from "./sluice.js";

export class Catalog extends Deployed {
  #cursors;

  #startCounting() {
    const { sql } = this.ctx.storage;
    const { exec } = Object.getPrototypeOf(sql);
    this.#cursors = [];
    sql.exec = (...query) => this.#cursors.at(this.#cursors.push(exec.apply(sql, query)) - 1);
  }

  #stopCounting() {
    delete this.ctx.storage.sql.exec;
    const sum = (key) => this.#cursors.reduce((total, cursor) => total + cursor[key], 0);
    return { read: sum("rowsRead"), written: sum("rowsWritten") };
  }

  async #probe(action) {
    if (action === "evict") this.ctx.abort();
    if (action === "count") this.#startCounting();
    if (action === "counted") return Response.json(this.#stopCounting());
    if (action === "upkeep") {
      // An alarm that is further off is the next day's sweep of unused uploads.
      const isDue = ((await this.ctx.storage.getAlarm()) ?? Infinity) < Date.now() + 60_000;
      return Response.json(isDue || this.isMerging === true);
    }
    if (action === "size") return Response.json(this.ctx.storage.sql.databaseSize);
    return new Response(null, { status: 304 });
  }

  async alarm() {
    this.isMerging = true;
    await super.alarm();
    this.isMerging = false;
  }

  fetch(request) {
    const action = request.url.split("/probe/")[1];
    return action ? this.#probe(action) : super.fetch(request);
  }
}

export default {
  fetch: (request, env, context) =>
    request.url.includes("/probe/")
      ? env.CATALOG.getByName("team")
          .fetch(request)
          .catch(() => new Response())
      : worker.fetch(request, env, context),
};
