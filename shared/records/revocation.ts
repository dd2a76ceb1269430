import * as z from "zod";
import { SluiceError } from "../errors.ts";
import { markedLine } from "../marks.ts";
import { RecordName } from "./names.ts";

export const Revocation = z
  .object({
    name: RecordName,
    version: z.int().positive(),
    snapshot: z.string().regex(/^[0-9a-f]{64}$/),
    reason: z.string(),
    erased: z.boolean().optional().describe("Its files are gone for good."),
  })
  .meta({ id: "Revocation" });
export type Revocation = z.infer<typeof Revocation>;

/** Why content is not served. A submission that was erased before it went live has no version. */
export type Withdrawal = Omit<Revocation, "version"> & { version?: number };

export function describeRevocation({ name, version, reason, erased }: Withdrawal): string {
  const what = `${erased ? "erased" : "revoked"} ${version ? `version ${version}` : "a submission"} of ${name}`;
  return `The team ${what}${reason ? `: ${markedLine(reason.replace(/\.$/, ""))}` : ""}.`;
}

export const revokedError = (withdrawal: Withdrawal) => new SluiceError("revoked", describeRevocation(withdrawal));
