import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { MACHINE_HEADER, parseMachineHeader } from "../../shared/api/machine-header.ts";
import { MachineList, MachinesQuery } from "../../shared/api/machines.ts";
import type { CatalogHead } from "../../shared/api/records.ts";
import { type ApiEnv, access, createRouter, failures, jsonReply } from "../http/router.ts";

/** The first release sends no header, and always a `since`. */
export function noteMachine(c: Context<ApiEnv>, head: CatalogHead): void {
  const header = c.req.header(MACHINE_HEADER);
  const report = header === undefined ? undefined : parseMachineHeader(header);
  if (report || (header === undefined && c.req.query("since"))) c.var.store.machines.note(head, report);
}

export const machines = createRouter();

machines.openapi(
  createRoute({
    method: "get",
    path: "/machines",
    summary: "The machines that the caller may see, and which have taken a rollback or revocation",
    ...access("read"),
    request: { query: MachinesQuery },
    responses: { 200: jsonReply("The machines", MachineList), ...failures },
  }),
  (c) => c.json(c.var.store.machines.list(c.req.valid("query")), 200),
);
