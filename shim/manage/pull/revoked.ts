import { describeRevocation } from "../../../shared/records/revocation.ts";
import type { TeamSource } from "../../catalog/team/source.ts";

/** A sentence that says why, if this snapshot has been revoked. With no snapshot, if any version of the name has. */
export function whyRevoked(
  team: TeamSource,
  { name, snapshot }: { name: string; snapshot?: string },
): string | undefined {
  const found = snapshot ? team.revocationOf(snapshot) : team.revocationNamed(name);
  return found && describeRevocation(found);
}
