// Appended to the Worker's bundle, whose `Catalog` it patches: what Cloudflare does in production and workerd never does.
import { env as deployed } from "cloudflare:workers";

const cloudflare = {
  /** By method, the codes that R2's next calls fail with. */
  r2: {},
  /** What is left of the Free plan's rows for the day. */
  rowsLeft: 100_000,
  isOverloaded: false,
  objectCalls: 0,
};

function patch(owner, method, replacement) {
  const original = owner[method];
  owner[method] = function (...values) {
    return replacement.call(this, () => original.apply(this, values), ...values);
  };
}

for (const method of ["head", "get", "put", "list", "delete"]) {
  patch(Object.getPrototypeOf(deployed.SNAPSHOTS), method, async (call) => {
    const code = cloudflare.r2[method]?.shift();
    if (code) throw new Error(`${method}: We encountered an internal error. Please try again. (${code})`);
    return call();
  });
}

patch(Object.getPrototypeOf(deployed.CATALOG), "getByName", (call) => ({
  async fetch(request) {
    if (request.url.endsWith("/v1/cloudflare")) return Response.json(Object.assign(cloudflare, await request.json()));
    cloudflare.objectCalls++;
    if (!cloudflare.isOverloaded) return call().fetch(request);
    const error = new Error("Durable Object is overloaded. Requests queued for too long.");
    throw Object.assign(error, { overloaded: true, retryable: true });
  },
}));

/** The statement that passes the quota is undone, and rows count even if they are rolled back. */
function meter(storage) {
  const { exec } = Object.getPrototypeOf(storage.sql);
  storage.sql.exec = (...query) =>
    storage.transactionSync(() => {
      const cursor = exec.apply(storage.sql, query);
      const rows = cursor.toArray();
      cloudflare.rowsLeft -= cursor.rowsWritten;
      if (cursor.rowsWritten > 0 && cloudflare.rowsLeft < 0)
        throw new Error("Exceeded allowed rows written in Durable Objects free tier.");
      return { toArray: () => rows };
    });
}

patch(Catalog.prototype, "fetch", function (call) {
  meter(this.ctx.storage);
  return call();
});
