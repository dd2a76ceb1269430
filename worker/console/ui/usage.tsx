import { USES, type UsageCount, type UsageReport } from "../../../shared/api/usage.ts";
import { recordHref } from "../paths.ts";
import { DailyChart, Legend, USE_LABELS } from "./charts.tsx";
import { Card, Table, Tabs } from "./page.tsx";
import { count, dateOf } from "./values.tsx";

type Days = UsageReport["days"];

const PERIODS = [7, 30, 90, 365];
const VERSIONS_LISTED = 3;
const COUNT_COLUMNS = ["#Offered", "#Loaded", "#Named"];
const MEANINGS = { offered: "advertised to a model", loaded: "by the model or a rule", named: "by a developer" };

export const Periods = ({ days, hrefOf }: { days: number; hrefOf(days: number): string }) => (
  <Tabs
    look="segments"
    label="Period"
    tabs={PERIODS.map((period) => ({ label: `${period} days`, href: hrefOf(period), isCurrent: period === days }))}
  />
);

export const Stat = ({ label, value, note }: { label: string; value: number; note: string }) => (
  <div class="stat">
    <span>{label}</span>
    <b>{count(value)}</b>
    <small>{note}</small>
  </div>
);

export const Totals = ({ days }: { days: Days }) => (
  <>
    {USES.map((use) => (
      <Stat label={USE_LABELS[use]} value={days.reduce((sum, day) => sum + day[use], 0)} note={MEANINGS[use]} />
    ))}
  </>
);

const CountCells = ({ tally }: { tally: Omit<Days[number], "day"> }) => (
  <>
    {USES.map((use) => (
      <td class="number">{count(tally[use])}</td>
    ))}
  </>
);

/** Two charts, since offers outnumber uses so far that one scale would flatten the uses. */
export const Charts = ({ days }: { days: Days }) => (
  <>
    <div class="pair">
      <Card title="Used" aside={<Legend uses={["loaded", "named"]} />}>
        <DailyChart days={days} uses={["loaded", "named"]} />
      </Card>
      <Card title="Offered">
        <DailyChart days={days} uses={["offered"]} />
      </Card>
    </div>
    <details class="figures">
      <summary>The charts as a table</summary>
      <Card>
        <Table columns={["Day (UTC)", ...COUNT_COLUMNS]}>
          {days.toReversed().map((day) => (
            <tr>
              <td>{dateOf(day.day)}</td>
              <CountCells tally={day} />
            </tr>
          ))}
        </Table>
      </Card>
    </details>
  </>
);

export const VersionCounts = ({ versions, days }: { versions: UsageCount[]; days: number }) => (
  <Table columns={["Version", ...COUNT_COLUMNS]}>
    {versions.map((one) => (
      <tr>
        <td>
          <a class="name" href={recordHref(one.name, "usage", { days })}>
            {one.name}
          </a>{" "}
          <span class="quiet">v{one.version}</span>
        </td>
        <CountCells tally={one} />
      </tr>
    ))}
  </Table>
);

export const SkillCounts = ({ skills, days }: { skills: UsageReport["skills"]; days: number }) => (
  <Table columns={["Record", ...COUNT_COLUMNS]}>
    {skills.map((skill) => (
      <>
        <tr>
          <td>
            <a class="name" href={recordHref(skill.name, "usage", { days })}>
              {skill.name}
            </a>{" "}
            {skill.versions.length === 1 && <span class="quiet">v{skill.versions[0]!.version}</span>}
          </td>
          <CountCells tally={skill} />
        </tr>
        {skill.versions.length > 1 &&
          skill.versions.slice(0, VERSIONS_LISTED).map((one) => (
            <tr class="part">
              <td>v{one.version}</td>
              <CountCells tally={one} />
            </tr>
          ))}
        {skill.versions.length > VERSIONS_LISTED && (
          <tr class="part">
            <td colspan={4}>and {count(skill.versions.length - VERSIONS_LISTED)} earlier</td>
          </tr>
        )}
      </>
    ))}
  </Table>
);
