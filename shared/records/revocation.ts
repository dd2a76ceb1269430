import * as z from "zod";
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

export const describeRevocation = ({ name, version, reason }: Revocation): string =>
  `An admin revoked version ${version} of ${name}${reason ? `: ${reason.replace(/\.$/, "")}` : ""}.`;
