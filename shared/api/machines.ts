import * as z from "zod";
import { RecordName } from "../records/names.ts";
import { Version } from "./governance.ts";

export const MACHINE_DAYS_KEPT = 30;
export const MACHINES_PER_ACCOUNT = 50;

export const MachinesQuery = z.object({
  name: RecordName.optional().describe("Ask about this record's last rollback or revocation, and not the catalog's."),
  version: z.coerce.number().int().positive().optional().describe("The version that was revoked, or is the rollback."),
});
export type MachinesQuery = z.infer<typeof MachinesQuery>;

/** Those that need attention come first. */
export const UPTAKES = ["behind", "sent", "unknown", "taken"] as const;
export type Uptake = (typeof UPTAKES)[number];

export const UPTAKE_LABELS: Record<Uptake, string> = {
  behind: "not yet",
  sent: "sent, not confirmed",
  unknown: "cannot tell",
  taken: "taken",
};

export const Machine = z
  .object({
    account: z.string().describe("The name of the person or job."),
    id: z.string().nullable().describe("Random. Null stands for all of the account's clients that give none."),
    os: z.string(),
    agents: z.array(z.object({ name: z.string(), release: z.string().describe("Sluice's, in that agent.") })),
    seenAt: z.iso.datetime().describe("It may have checked for up to an hour after this."),
    uptake: z.enum(UPTAKES).optional().describe("`taken` once the machine has said that it stored the change."),
  })
  .meta({ id: "Machine" });
export type Machine = z.infer<typeof Machine>;

const Withdrawal = z.object({
  action: z.enum(["rollback", "revocation"]),
  name: RecordName,
  version: Version,
  at: z.iso.datetime(),
});

export const MachineList = z
  .object({
    change: Withdrawal.optional().describe("What `uptake` is about."),
    machines: z.array(Machine),
    crowded: z.array(z.string()).describe("The accounts that may have more machines than are kept."),
  })
  .meta({ id: "MachineList" });
export type MachineList = z.infer<typeof MachineList>;

export function describeAgents({ id, agents }: Machine): string {
  if (!id) return "an older release, or another program";
  const byRelease = [...Map.groupBy(agents, ({ release }) => release)];
  return byRelease
    .map(([release, some]) => `${some.map(({ name }) => name).join(", ")} (Sluice ${release})`)
    .join("; ");
}

export const describeChange = ({ action, name, version }: z.infer<typeof Withdrawal>): string =>
  action === "rollback"
    ? `the rollback of ${name} (version ${version})`
    : `the revocation of ${name} version ${version}`;

export const describeCrowding = (account: string): string =>
  `${account} may have more machines than the ${MACHINES_PER_ACCOUNT} that are kept. Give each person their own token.`;
