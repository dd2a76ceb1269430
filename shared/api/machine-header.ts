// What a machine says of itself with each check.
import * as z from "zod";

export const MACHINE_HEADER = "Sluice-Machine";
/** The header of a listing that is no check. Without any header, the caller is taken for an older release. */
export const NO_MACHINE = "none";

const word = z.string().regex(/^[a-z][a-z0-9-]{0,19}$/);

const MachineReport = z.object({
  id: z.string().regex(/^[0-9a-f]{16}$/),
  os: word,
  agent: word,
  release: z.string().regex(/^\d[\w.+-]{0,39}$/),
  /** The listing that it has on disk. */
  holds: z.object({ catalog: z.string().max(64), era: z.string().max(64), revision: z.int().nonnegative() }).optional(),
  /** Its cache is from a release that sent no header. */
  isUpgraded: z.boolean().optional(),
});
export type MachineReport = z.infer<typeof MachineReport>;

export const formatMachineHeader = (report: MachineReport): string => JSON.stringify(report);

/** A header that is not understood is passed over, since the check matters more. */
export function parseMachineHeader(header: string): MachineReport | undefined {
  try {
    return MachineReport.parse(JSON.parse(header));
  } catch {
    return undefined;
  }
}
