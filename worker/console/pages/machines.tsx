import { Hono } from "hono";
import {
  describeAgents,
  describeChange,
  describeCrowding,
  MACHINE_DAYS_KEPT,
  type Machine,
  MachinesQuery,
  UPTAKE_LABELS,
  UPTAKES,
  type Uptake,
} from "../../../shared/api/machines.ts";
import type { ApiEnv } from "../../http/router.ts";
import { query } from "../http/input.ts";
import { may, type PageContext } from "../http/session.ts";
import { href, recordHref } from "../paths.ts";
import { Notice } from "../ui/notice.tsx";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { Stat } from "../ui/usage.tsx";
import { Badge, Time, type Tone } from "../ui/values.tsx";

const LOOKS: Record<Uptake, { label: string; note: string; tone: Tone }> = {
  behind: { label: "Not yet", note: "no check since", tone: "bad" },
  sent: { label: "Sent", note: "the next check confirms it", tone: "warn" },
  unknown: { label: "Cannot tell", note: "on an older release", tone: "plain" },
  taken: { label: "Taken", note: "confirmed by the machine", tone: "good" },
};

function whose(c: PageContext): string {
  if (may(c, "administer")) return "Every machine";
  return may(c, "maintain") ? "Each machine of yours, or of a member of your teams," : "Each machine of yours";
}

const MachineRow = ({ machine }: { machine: Machine }) => (
  <tr>
    <td>
      <span class="name">{machine.account}</span>{" "}
      {machine.id && (
        <span class="quiet">
          {machine.os} <code>{machine.id.slice(0, 8)}</code>
        </span>
      )}
    </td>
    <td>{describeAgents(machine)}</td>
    <td>
      <Time at={machine.seenAt} />
    </td>
    {machine.uptake && (
      <td>
        <Badge tone={LOOKS[machine.uptake].tone}>{UPTAKE_LABELS[machine.uptake]}</Badge>
      </td>
    )}
  </tr>
);

export const machines = new Hono<ApiEnv>();

machines.get("/machines", query(MachinesQuery.extend({ page: PageNumber })), (c) => {
  const { page, ...asked } = c.req.valid("query");
  const { change, machines, crowded } = c.var.store.machines.list(asked);
  const lead = `${whose(c)} that has checked the catalog in the last ${MACHINE_DAYS_KEPT} days. Times are right to within an hour.`;
  return c.render(
    <>
      <Heading title="Machines" lead={lead} />
      {crowded.map((account) => (
        <Notice tone="warn">{describeCrowding(account)}</Notice>
      ))}
      {change && machines.length > 0 && (
        <>
          <p>
            Who has taken <a href={recordHref(change.name, "history")}>{describeChange(change)}</a>,{" "}
            <Time at={change.at} />:
          </p>
          <div class="stats">
            {UPTAKES.map((uptake) => (
              <Stat {...LOOKS[uptake]} value={machines.filter((one) => one.uptake === uptake).length} />
            ))}
          </div>
        </>
      )}
      <Card>
        {machines.length > 0 ? (
          <Table stacked columns={["Machine", "Agents", "Last seen", ...(change ? ["Change"] : [])]}>
            {pageOf(machines, page).map((machine) => (
              <MachineRow machine={machine} />
            ))}
          </Table>
        ) : (
          <Empty title="No machine has checked">
            One shows here at the first prompt of a <a href={href(["connect"])}>connected agent</a>.
          </Empty>
        )}
      </Card>
      <Pager page={page} total={machines.length} />
    </>,
    { title: "Machines" },
  );
});
