import { ROLES, type Role } from "../../shared/api/tokens.ts";
import type { Settings } from "./settings.ts";

export type Claims = Record<string, unknown> & { sub: string };

/** Someone as the provider describes them now. */
export interface Person {
  issuer: string;
  subject: string;
  name: string;
  /** Absent if they may not sign in. */
  role?: Role;
  /** Each of their teams, and whether they maintain it. */
  teams: Map<string, boolean>;
}

/** A claim's name can have dots, as a URL does. Otherwise they lead into an object, as in `realm_access.roles`. */
export const groupsIn = (claims: Claims, { groupsClaim }: Settings): unknown =>
  claims[groupsClaim] ?? groupsClaim.split(".").reduce<unknown>((within, key) => Object(within)[key], claims);

/** Some providers send the flag as text. */
const verifiedEmailIn = ({ email, email_verified: isVerified }: Claims): string | undefined =>
  typeof email === "string" && (isVerified === true || isVerified === "true") ? email : undefined;

/** Made to fit `TokenName`, with room for a number after it. */
function nameIn(claims: Claims): string {
  const names = [verifiedEmailIn(claims), claims.preferred_username, claims.name, claims.sub].map((name) =>
    typeof name === "string" ? name.replace(/[^\p{L}\p{M}\p{N} ._@+-]+/gu, "-").match(/[\p{L}\p{N}].{0,89}/u)?.[0] : "",
  );
  return names.find(Boolean)?.trim() ?? "someone";
}

export function personOf(claims: Claims, settings: Settings): Person {
  const groups = [groupsIn(claims, settings)].flat().filter((group) => typeof group === "string");
  const domain = verifiedEmailIn(claims)?.match(/@([^@]+)$/)?.[1] ?? "";
  const grants = [...groups.map((group) => settings.groups.get(group)), settings.domains.get(domain.toLowerCase())];
  const teams = new Map<string, boolean>();
  for (const grant of grants)
    for (const team of grant?.teams ?? []) teams.set(team, teams.get(team) || grant?.role === "maintainer");
  const role = ROLES.findLast((role) => grants.some((grant) => grant?.role === role));
  return { issuer: settings.issuer.href, subject: claims.sub, name: nameIn(claims), role, teams };
}
