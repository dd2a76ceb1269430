import * as z from "zod";
import { TeamName } from "./teams.ts";

/** Each role can do all that the ones before it can. A maintainer's powers hold only for the records of their teams. */
export const ROLES = ["reader", "contributor", "maintainer", "admin"] as const;
export const Role = z.enum(ROLES);
export type Role = z.infer<typeof Role>;

const NAME_RULE = z.regex(
  /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+-]{0,99}$/u,
  "Must be up to 100 letters, digits, spaces and . _ @ + -",
);
export const TokenName = z.string().check(NAME_RULE);

export const AccountKind = z.enum(["person", "job"]);

/** The defaults are for a Worker that is older than the command. */
export const Principal = z
  .object({
    id: z.string().default("").describe("The account's. It is never given again, as a name can be."),
    name: z.string(),
    kind: AccountKind.default("person"),
    role: Role,
    teams: z.array(TeamName).default([]),
    maintains: z.array(TeamName).default([]).describe("Those of its teams in which it is a maintainer."),
  })
  .meta({ id: "Caller" });
export type Principal = z.infer<typeof Principal>;

export const TokenRequest = z
  .object({
    // Names that look alike are one name.
    name: z
      .string()
      .overwrite((name) => name.normalize().trim().replace(/\s+/g, " "))
      .check(NAME_RULE),
    role: Role,
    expiresAt: z.iso.datetime({ offset: true }).optional(),
    teams: z.array(TeamName).max(200).optional().describe("The teams that its holder joins. They are made if need be."),
    kind: AccountKind.optional().describe("By default, a person."),
    account: z.string().optional().describe("The name or id of its holder, if they have an account already."),
  })
  .meta({ id: "TokenRequest" });
export type TokenRequest = z.infer<typeof TokenRequest>;

export const TokenInfo = z
  .object({
    name: z.string(),
    role: Role,
    account: z.string().optional().describe("The id of its holder."),
    holder: z.string().optional().describe("Its holder's name."),
    kind: AccountKind.optional(),
    createdAt: z.iso.datetime(),
    expiresAt: z.iso.datetime().nullable(),
    revokedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Token" });
export type TokenInfo = z.infer<typeof TokenInfo>;

export const NewToken = z
  .object({ ...TokenInfo.shape, token: z.string().describe("Shown once. The Worker keeps only its hash.") })
  .meta({ id: "NewToken" });
export type NewToken = z.infer<typeof NewToken>;

export const TokenList = z.object({ tokens: z.array(TokenInfo) }).meta({ id: "TokenList" });
