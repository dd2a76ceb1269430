import { Hono } from "hono";
import { partsOf, SAVINGS_METHOD, savedBy } from "../../../shared/api/savings.ts";
import { UsageQuery } from "../../../shared/api/usage.ts";
import type { ApiEnv } from "../../http/router.ts";
import { query } from "../http/input.ts";
import { href } from "../paths.ts";
import { BalanceChart } from "../ui/charts.tsx";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { Periods, Stat } from "../ui/usage.tsx";
import { count, dateOf } from "../ui/values.tsx";

const Row = ({ label, values }: { label: string; values: number[] }) => (
  <tr>
    <td>{label}</td>
    {values.map((value) => (
      <td class="number">{count(value)}</td>
    ))}
  </tr>
);

export const savings = new Hono<ApiEnv>();

savings.get("/savings", query(UsageQuery.pick({ days: true })), (c) => {
  const period = c.req.valid("query").days;
  const { days, total, saved } = c.var.store.usage.savings(period);
  const parts = partsOf(total);
  const daily = days.map((one) => ({ day: one.day, value: savedBy(one) }));
  return c.render(
    <>
      <Heading title="Savings" lead="Bytes of text kept out of the team's conversations, less what Sluice added.">
        <Periods days={period} hrefOf={(days) => href(["savings"], { days })} />
      </Heading>
      {Object.values(total).some(Boolean) ? (
        <>
          <div class="stats">
            <Stat label="Saved in all" value={saved} note={saved < 0 ? "bytes: Sluice added more" : "bytes"} />
            {parts.map(({ part, baseline, added, saved }) => (
              <Stat label={part} value={saved} note={`${count(baseline)} without Sluice, ${count(added)} with it`} />
            ))}
          </div>
          <Card title="Saved each day">
            <BalanceChart days={daily} unit="bytes saved" />
          </Card>
          <details class="figures">
            <summary>The chart as a table</summary>
            <Card>
              <Table columns={["Day (UTC)", ...parts.map(({ part }) => `#${part}`), "#Saved"]}>
                {days.toReversed().map((one) => (
                  <Row label={dateOf(one.day)} values={[...partsOf(one).map(({ saved }) => saved), savedBy(one)]} />
                ))}
              </Table>
            </Card>
          </details>
        </>
      ) : (
        <Card>
          <Empty title="Nothing was counted in this period">
            Totals arrive with the usage counts of <a href={href(["connect"])}>connected agents</a>.
          </Empty>
        </Card>
      )}
      <Card title="How it is counted">
        <ul class="rows">
          {SAVINGS_METHOD.map((line) => (
            <li>{line}</li>
          ))}
        </ul>
      </Card>
    </>,
    { title: "Savings" },
  );
});
