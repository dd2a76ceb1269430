import { createRoute } from "@hono/zod-openapi";
import { PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const publishes = createRouter();

publishes.openapi(
  createRoute({
    method: "post",
    path: "/publishes",
    summary: "Make uploaded snapshots the live versions of their names",
    ...access("contributor"),
    request: { body: jsonBody(PublishRequest) },
    responses: { 200: jsonReply("The outcome for each record, in the order sent", PublishResult), ...failures },
  }),
  async (c) => {
    const { store } = c.env;
    const result = store.publisher.publish(c.req.valid("json"), c.get("caller").name);
    await store.scheduleUpkeep();
    return c.json(result, 200);
  },
);
