import * as z from "zod";
import { plural } from "../text.ts";
import { Version } from "./governance.ts";
import { TeamName } from "./teams.ts";

const MAX_LISTED = 200;

export const Testers = z
  .object({
    teams: z.array(TeamName).max(MAX_LISTED).default([]),
    people: z.array(z.string().min(1).max(320)).max(MAX_LISTED).default([]).describe("Accounts, by name or id."),
  })
  .meta({ id: "Testers" });
export type Testers = z.infer<typeof Testers>;

export const Trial = z
  .object({
    version: Version.describe("The number that it goes by, which no other content is given."),
    ...Testers.shape,
    startedAt: z.iso.datetime().describe("When its testers were last chosen."),
    startedBy: z.string(),
    endedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Trial" });
export type Trial = z.infer<typeof Trial>;

const Side = z.object({
  version: Version,
  accounts: z.int().describe("The people and jobs that get this version."),
  offered: z.int(),
  loaded: z.int(),
  named: z.int(),
});
type Side = z.infer<typeof Side>;

export const Comparison = z
  .object({
    since: z.iso.date().describe("The first day counted, in UTC."),
    trial: Side,
    live: Side.optional().describe("Absent if no version is live."),
  })
  .meta({ id: "Comparison" });
export type Comparison = z.infer<typeof Comparison>;

export const isRunning = (trial: Trial | undefined): trial is Trial => trial?.endedAt === null;

export const describeTesters = ({ teams, people }: Testers): string =>
  [...people, ...teams.map((team) => `team ${team}`)].join(", ");

export const describeTrial = (trial: Trial): string =>
  trial.endedAt
    ? `Its trial as version ${trial.version} has ended.`
    : `It is on trial as version ${trial.version}, for ${describeTesters(trial)}.`;

/** With fewer offers than this, one load moves a rate by five points or more. */
const FEW_OFFERS = 20;

const rate = (part: number, whole: number, digits: number): string =>
  whole > 0 ? (part / whole).toFixed(digits) : "–";

/** The rates come first, since the counts follow from how many get each version. */
const MEASURES: Record<string, (side: Side) => string | number> = {
  "Loads per 100 offers": ({ loaded, offered }) => rate(100 * loaded, offered, 0),
  "Offers per account": ({ offered, accounts }) => rate(offered, accounts, 2),
  "Uses per account": ({ loaded, named, accounts }) => rate(loaded + named, accounts, 2),
  Accounts: ({ accounts }) => accounts,
  Offered: ({ offered }) => offered,
  Loaded: ({ loaded }) => loaded,
  Named: ({ named }) => named,
};

/** A comparison as a table, with a column for each side. */
export function tableOf({ since, trial, live }: Comparison) {
  const sides = live ? [trial, live] : [trial];
  const fewest = Math.min(...sides.map(({ offered }) => offered));
  return {
    header: [`Since ${since}`, `Trial v${trial.version}`, ...(live ? [`Live v${live.version}`] : [])],
    rows: Object.entries(MEASURES).map(([label, measure]) => [label, ...sides.map(measure)]),
    caution: live && fewest < FEW_OFFERS ? `One side has had ${plural(fewest, "offer")}: too few to compare.` : "",
  };
}
