import type { TeamSource } from "../../catalog/team/source.ts";

/** A sentence that says why, if this snapshot has been revoked. With no snapshot, if any version of the name has. */
export function whyRevoked(
  { withdrawals }: TeamSource,
  { name, snapshot }: { name: string; snapshot?: string },
): string | undefined {
  const error = snapshot ? withdrawals.whyBlocked(snapshot) : withdrawals.whyMissing({ name });
  return error?.code === "revoked" ? error.message : undefined;
}
