import { createRoute } from "@hono/zod-openapi";
import { createMcpHandler } from "@modelcontextprotocol/server";
import * as z from "zod";
import { MiB } from "../../shared/limits.ts";
import { access, createRouter, failures } from "../http/router.ts";
import { mcpServer } from "../mcp/server.ts";

export const mcp = createRouter();

mcp.openapi(
  createRoute({
    method: "post",
    path: "/mcp",
    summary: "The Model Context Protocol, over streamable HTTP and without sessions",
    ...access("read", 1 * MiB),
    request: { query: z.object({ usage: z.enum(["on", "off"]).default("on").describe("Whether reads are counted.") }) },
    responses: { 200: { description: "A JSON-RPC reply" }, ...failures },
  }),
  (c) => {
    const countsUse = c.req.valid("query").usage === "on";
    return createMcpHandler(() => mcpServer(c.var.store, { countsUse })).fetch(c.req.raw);
  },
);

// The protocol's way to say that there is no stream to open and no session to end.
mcp.on(["GET", "DELETE"], "/mcp", (c) => c.body(null, 405, { Allow: "POST" }));
