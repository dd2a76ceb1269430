import * as z from "zod";

/** The Worker's variables for sign-in. See docs/sign-in.md. */
export const SIGN_IN_VARIABLES = [
  "SLUICE_OIDC_ISSUER",
  "SLUICE_OIDC_CLIENT_ID",
  "SLUICE_OIDC_CLIENT_SECRET",
  "SLUICE_OIDC_GROUPS",
  "SLUICE_OIDC_DOMAINS",
  "SLUICE_OIDC_GROUPS_CLAIM",
  "SLUICE_OIDC_SCOPES",
  "SLUICE_OIDC_PARAMETERS",
  "SLUICE_OIDC_RENEW_MINUTES",
  "SLUICE_OIDC_GRACE_MINUTES",
] as const;
export type SignInVariable = (typeof SIGN_IN_VARIABLES)[number];

/** How long a person has to confirm a machine, or to get through the provider's pages. */
export const CONFIRM_SECONDS = 10 * 60;

export const MachineRequest = z
  .object({
    machine: z.string().min(1).max(64).describe("What the machine calls itself."),
    port: z.int().min(1024).max(65535).optional().describe("Where it listens on loopback, if it opens a browser."),
  })
  .meta({ id: "MachineRequest" });
export type MachineRequest = z.infer<typeof MachineRequest>;

export const MachineTicket = z
  .object({
    code: z
      .string()
      .regex(/^[A-Z]{4}-[A-Z]{4}$/)
      .describe("For the person."),
    secret: z.string().max(100).describe("For the machine alone."),
  })
  .meta({ id: "MachineTicket" });
export type MachineTicket = z.infer<typeof MachineTicket>;

export const CollectRequest = MachineTicket.extend({
  proof: z.string().max(100).optional().describe("What the browser brought to `port`."),
}).meta({ id: "CollectRequest" });
export type CollectRequest = z.infer<typeof CollectRequest>;

export const Collected = z
  .object({ token: z.string().optional().describe("Absent until the person has confirmed.") })
  .meta({ id: "Collected" });
export type Collected = z.infer<typeof Collected>;
