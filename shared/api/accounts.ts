import * as z from "zod";
import { TeamName } from "./teams.ts";
import { AccountKind, Role, TokenInfo } from "./tokens.ts";
import { Share } from "./views.ts";

export const Account = z
  .object({
    id: z.string(),
    name: z.string(),
    kind: AccountKind,
    role: Role.nullable().describe("The highest that it can use now."),
    teams: z.array(TeamName),
    maintains: z.array(TeamName),
    signsIn: z.boolean().describe("Whether it is someone's at the identity provider."),
    createdAt: z.iso.datetime(),
    closedAt: z.iso.datetime().nullable().describe("When it was offboarded, or its last token was revoked."),
  })
  .meta({ id: "Account" });
export type Account = z.infer<typeof Account>;

export const AccountList = z.object({ accounts: z.array(Account) }).meta({ id: "Accounts" });

/** All that would outlive someone's leaving. */
export const Belongings = z
  .object({
    account: Account,
    sessions: z
      .array(z.object({ expiresAt: z.iso.datetime(), machine: z.string().optional() }))
      .describe("Their sessions in the console, and the machines that they have signed in."),
    tokens: z.array(TokenInfo).describe("Their own live tokens."),
    madeTokens: z.array(TokenInfo).describe("The live tokens that they made for others, or that those made in turn."),
    links: z.array(Share),
    submissions: z.array(z.object({ id: z.int(), name: z.string() })).describe("Those that are waiting."),
    leaderless: z.array(TeamName).describe("The teams that have no other maintainer."),
  })
  .meta({ id: "Belongings" });
export type Belongings = z.infer<typeof Belongings>;

export const Handover = z.object({
  tokens: z.array(z.string()).default([]).describe("Names, of `madeTokens`."),
  links: z.array(z.int()).default([]),
  submissions: z.array(z.int()).default([]),
});
export type Handover = z.infer<typeof Handover>;

export const OffboardRequest = z
  .object({
    to: z.string().optional().describe("The name or id of the person who takes over. With none, everything ends."),
    handOver: Handover.optional().describe("What they take over, if not everything. The rest ends."),
  })
  .meta({ id: "OffboardRequest" });
export type OffboardRequest = z.infer<typeof OffboardRequest>;

export const Offboarded = Belongings.extend({ to: z.string().optional(), handedOver: Handover }).meta({
  id: "Offboarded",
});
export type Offboarded = z.infer<typeof Offboarded>;
