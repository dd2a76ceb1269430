import { Hono } from "hono";
import * as z from "zod";
import { foldName } from "../../../shared/records/names.ts";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import type { Target, Withdrawn } from "../../store/revocations.ts";
import { query } from "../http/input.ts";
import { may } from "../http/session.ts";
import { recordHref } from "../paths.ts";
import { SearchBar } from "../ui/form.tsx";
import { Card, Empty } from "../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { Badge, Lines, RecordLink } from "../ui/values.tsx";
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
      {reason && (
        <p class="reason">
          <Lines text={reason} />
        </p>
      )}
    </div>
  </li>
);

/** A revocation outlasts a trial, and a restore that takes the version away, so no history has a button for these. */
const Kept = ({ targets, canLift }: { targets: (Target & { reason: string })[]; canLift: boolean }) => (
  <Card title="Revoked on trial, or not in the restored catalog">
    <ul class="rows">
      {targets.map(({ name, version, reason }) => (
        <li>
          <div>
            <b>{version ? `${name}@${version}` : name}</b>
            {reason && (
              <p class="reason">
                <Lines text={reason} />
              </p>
            )}
          </div>
          {canLift && (
            <a class="button small" href={recordHref(name, "unrevoke", { version })}>
              Unrevoke…
            </a>
          )}
        </li>
      ))}
    </ul>
  </Card>
);

export const withdrawn = new Hono<ApiEnv>();

withdrawn.get("/withdrawn", query(z.object({ q: z.string().default(""), page: PageNumber })), (c) => {
  const { q, page } = c.req.valid("query");
  const found = c.var.store.revocations.withdrawn(foldName(q));
  const kept = c.var.store.revocations.outsideHistory().filter(({ name }) => name.includes(foldName(q)));
  return c.render(
    <>
      <CatalogHeading current="withdrawn" />
      <SearchBar label="Search by name" value={q} />
      <Card title={plural(found.length, "record")}>
        {found.length + kept.length === 0 && (
          <Empty title={q ? "No such name is revoked or removed" : "Nothing is revoked or removed"}>
            What is taken away from agents is listed here, and keeps its history.
          </Empty>
        )}
        <ul class="rows">
          {pageOf(found, page).map((record) => (
            <Row {...record} />
          ))}
        </ul>
      </Card>
      <Pager page={page} total={found.length} />
      {kept.length > 0 && <Kept targets={kept} canLift={may(c, "administer")} />}
    </>,
    { title: "Revoked and removed" },
  );
});
