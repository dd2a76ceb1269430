import { expect, test } from "vitest";
import { TokenName } from "../../shared/api/tokens.ts";
import { personOf } from "./claims.ts";
import { readSettings } from "./settings.ts";

const CLIENT = { SLUICE_OIDC_ISSUER: "https://id.example.com", SLUICE_OIDC_CLIENT_ID: "sluice" };
const RULES = {
  ...CLIENT,
  SLUICE_OIDC_GROUPS: { dev: { role: "contributor", teams: ["web"] }, lead: { role: "maintainer", teams: ["web"] } },
  SLUICE_OIDC_DOMAINS: '{"Example.com": {}}',
};
const person = (claims, env) => personOf({ sub: "1", ...claims }, readSettings({ ...RULES, ...env }));

test.each([
  [{ groups: ["lead", "dev"] }, "maintainer"],
  [{ groups: "dev" }, "contributor"],
  [{ groups: ["constructor", "Dev", 7, ["dev"]] }, undefined],
  [{ email: "a@EXAMPLE.com", email_verified: true }, "reader"],
  [{ email: "a@example.com", email_verified: "true" }, "reader"],
  [{ email: "a@example.com", email_verified: "false" }, undefined],
  [{ email: "a@example.com" }, undefined],
  [{ email: "a@notexample.com", email_verified: true }, undefined],
  [{ email: '"a@example.com"@other.example', email_verified: true }, undefined],
])("%j has the role %s", (claims, role) => {
  expect(person(claims).role).toBe(role);
});

test("the groups claim can be nested, or be a URL", () => {
  const teams = new Map([["web", true]]);
  const groups = ["lead", "dev"];
  expect(person({ realm: { roles: groups } }, { SLUICE_OIDC_GROUPS_CLAIM: "realm.roles" }).teams).toEqual(teams);
  const url = "https://example.com/groups";
  expect(person({ [url]: groups }, { SLUICE_OIDC_GROUPS_CLAIM: url }).teams).toEqual(teams);
});

test.each(["(admin secret)", "\x1b[2Jroot", "名".repeat(300), "!!!"])("the name %j is made a valid one", (name) => {
  expect(TokenName.safeParse(`${person({ preferred_username: name }).name}-1000`).success).toBe(true);
});

test.each([
  [CLIENT, "Say who may sign in"],
  [{ ...CLIENT, SLUICE_OIDC_GROUPS: "{}" }, "Say who may sign in"],
  [{ ...RULES, SLUICE_OIDC_GROUPS: "dev,lead" }, "`SLUICE_OIDC_GROUPS`: Must be a table"],
  [{ ...RULES, SLUICE_OIDC_GROUPS: { dev: { team: "web" } } }, "SLUICE_OIDC_GROUPS.dev"],
  [{ ...RULES, SLUICE_OIDC_GROUPS: { dev: { role: "maintainer" } } }, "needs `teams`"],
  [{ ...RULES, SLUICE_OIDC_DOMAINS: { "*": {} } }, "SLUICE_OIDC_DOMAINS"],
  [{ ...RULES, SLUICE_OIDC_ISSUER: "http://id.example.com" }, "https URL"],
  [{ ...RULES, SLUICE_OIDC_CLIENT_ID: " " }, "`SLUICE_OIDC_CLIENT_ID`: Must be set"],
])("faulty settings say what to mend: %#", (env, fault) => {
  expect(readSettings(env).message).toContain(fault);
});
