import { once } from "node:events";
import { createServer, request } from "node:http";

/** Stands in front of a Worker and lists what is asked of it. While `fault` is set, it gets each request first. */
export async function startProxy(target) {
  const proxy = { paths: [], fault: undefined };
  const server = createServer((req, res) => {
    proxy.paths.push(req.url);
    const pass = () => {
      const onward = request(target + req.url, { method: req.method, headers: req.headers }, (reply) => {
        reply.pipe(res.writeHead(reply.statusCode, reply.headers));
      });
      req.pipe(onward.on("error", () => res.destroy()));
    };
    if (proxy.fault) proxy.fault(req, res, pass);
    else pass();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(proxy, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

export const faults = {
  hang() {},
  delay: (ms) => (_req, _res, pass) => setTimeout(pass, ms),
  drop: (_, res) => res.destroy(),
  html: (status) => (_, res) => res.writeHead(status, { "Content-Type": "text/html" }).end("<h1>Sign in</h1>"),
};
