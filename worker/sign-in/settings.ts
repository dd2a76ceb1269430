import * as z from "zod";
import { SIGN_IN_VARIABLES, type SignInVariable } from "../../shared/api/sign-in.ts";
import { TeamName } from "../../shared/api/teams.ts";
import { Role } from "../../shared/api/tokens.ts";
import { describeIssue, SluiceError } from "../../shared/errors.ts";

export type SignInVariables = Partial<Record<SignInVariable, unknown>>;

const Grant = z
  .strictObject({ role: Role.default("reader"), teams: z.array(TeamName).default([]) })
  .refine(({ role, teams }) => role !== "maintainer" || teams.length > 0, "A maintainer needs `teams`");
export type Grant = z.infer<typeof Grant>;

/** A table in wrangler.toml arrives as an object, and a secret or a shell's variable as text. */
function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const grantsBy = (key: z.ZodString) =>
  z.preprocess(fromJson, z.record(key, Grant, 'Must be a table, such as {"NAME": {"role": "reader"}}')).default({});

const isSafe = (url: URL | null): boolean =>
  url?.protocol === "https:" ||
  (url?.protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname));

export const DEFAULT_MINUTES = { renew: 15, grace: 240 };
const text = z.string("Must be set, as text").trim();

const Variables = z.object({
  SLUICE_OIDC_ISSUER: text.refine((issuer) => isSafe(URL.parse(issuer)), "Must be an https URL"),
  SLUICE_OIDC_CLIENT_ID: text,
  SLUICE_OIDC_CLIENT_SECRET: text.optional(),
  SLUICE_OIDC_GROUPS: grantsBy(z.string().min(1)),
  SLUICE_OIDC_DOMAINS: grantsBy(z.string().regex(/^[^\s@*]+$/, "Must be a whole domain, such as example.com")),
  SLUICE_OIDC_GROUPS_CLAIM: text.default("groups"),
  SLUICE_OIDC_SCOPES: text.optional(),
  // OpenID Connect Core, section 11: without it, a provider may ignore `offline_access`.
  SLUICE_OIDC_PARAMETERS: text.default("prompt=consent"),
  SLUICE_OIDC_RENEW_MINUTES: z.coerce.number().positive().max(1440).default(DEFAULT_MINUTES.renew),
  SLUICE_OIDC_GRACE_MINUTES: z.coerce.number().nonnegative().max(10_080).default(DEFAULT_MINUTES.grace),
});

const misconfigured = (fault: string) =>
  new SluiceError("not_configured", `Sign-in is off until an admin mends its settings. ${fault}. Tokens still work.`);

function settingsOf(given: z.infer<typeof Variables>) {
  return {
    issuer: new URL(given.SLUICE_OIDC_ISSUER),
    clientId: given.SLUICE_OIDC_CLIENT_ID,
    clientSecret: given.SLUICE_OIDC_CLIENT_SECRET,
    groups: new Map(Object.entries(given.SLUICE_OIDC_GROUPS)),
    domains: new Map(Object.entries(given.SLUICE_OIDC_DOMAINS).map(([name, grant]) => [name.toLowerCase(), grant])),
    groupsClaim: given.SLUICE_OIDC_GROUPS_CLAIM,
    scopes: given.SLUICE_OIDC_SCOPES,
    parameters: new URLSearchParams(given.SLUICE_OIDC_PARAMETERS),
    renewMinutes: given.SLUICE_OIDC_RENEW_MINUTES,
    graceMinutes: given.SLUICE_OIDC_GRACE_MINUTES,
  };
}
export type Settings = ReturnType<typeof settingsOf>;

/** Nothing if sign-in is not set up. A fault is returned and not thrown, since it must not stop tokens from working. */
export function readSettings(env: SignInVariables): Settings | SluiceError | undefined {
  const given = SIGN_IN_VARIABLES.flatMap((name) => (String(env[name] ?? "").trim() ? [[name, env[name]]] : []));
  if (given.length === 0) return undefined;
  const { data, error } = Variables.safeParse(Object.fromEntries(given));
  if (error) return misconfigured(`Check ${describeIssue(error.issues[0]!)}`);
  const settings = settingsOf(data);
  if (settings.groups.size + settings.domains.size > 0) return settings;
  return misconfigured("Say who may sign in, with `SLUICE_OIDC_GROUPS` or `SLUICE_OIDC_DOMAINS`");
}
