import * as z from "zod";

/** Each role can do all that the ones before it can. */
export const ROLES = ["reader", "contributor", "admin"] as const;
export const Role = z.enum(ROLES);
export type Role = z.infer<typeof Role>;

export const TokenName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+-]{0,99}$/u, "Must be up to 100 letters, digits, spaces and . _ @ + -");

export const Caller = z.object({ name: z.string(), role: Role }).meta({ id: "Caller" });
export type Caller = z.infer<typeof Caller>;

export const TokenRequest = z
  .object({ name: TokenName, role: Role, expiresAt: z.iso.datetime({ offset: true }).optional() })
  .meta({ id: "TokenRequest" });
export type TokenRequest = z.infer<typeof TokenRequest>;

export const TokenInfo = z
  .object({
    name: z.string(),
    role: Role,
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
