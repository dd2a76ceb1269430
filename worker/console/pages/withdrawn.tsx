import { Hono } from "hono";
import * as z from "zod";
import { foldName } from "../../../shared/records/names.ts";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import type { Withdrawn } from "../../store/records.ts";
import { query } from "../http/input.ts";
import { reveal } from "../text/reveal.ts";
import { SearchBar } from "../ui/form.tsx";
import { Card, Empty } from "../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { Badge, RecordLink } from "../ui/values.tsx";
import { CatalogHeading } from "./catalog.tsx";

const Row = ({ name, state, reason }: Withdrawn) => (
  <li>
    <div>
      <div class="line">
        <RecordLink name={name} page="history" />
        {state === "live" && <Badge tone="warn">live, with a revoked version</Badge>}
        {state === "revoked" && <Badge tone="bad">revoked</Badge>}
        {state === "removed" && <Badge>removed</Badge>}
      </div>
      {reason && <p class="summary">{reveal(reason)}</p>}
    </div>
  </li>
);

export const withdrawn = new Hono<ApiEnv>();

withdrawn.get("/withdrawn", query(z.object({ q: z.string().default(""), page: PageNumber })), (c) => {
  const { q, page } = c.req.valid("query");
  const found = c.env.store.records.withdrawn(foldName(q));
  return c.render(
    <>
      <CatalogHeading current="withdrawn" />
      <SearchBar label="Search by name" value={q} />
      <Card title={plural(found.length, "record")}>
        {found.length === 0 && (
          <Empty title={q ? "No such name is revoked or removed" : "Nothing is revoked or removed"}>
            What an admin takes away from agents is listed here, and keeps its history.
          </Empty>
        )}
        <ul class="rows">
          {pageOf(found, page).map((record) => (
            <Row {...record} />
          ))}
        </ul>
      </Card>
      <Pager page={page} total={found.length} />
    </>,
    { title: "Revoked and removed" },
  );
});
