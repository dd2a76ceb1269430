import { Hono } from "hono";
import * as z from "zod";
import { type TokenInfo, TokenRequest } from "../../../shared/api/tokens.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { plural } from "../../../shared/text.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { now } from "../../store/database.ts";
import { type Draft, Ordinal, parse, query, submit } from "../http/input.ts";
import { confirm, type PageContext } from "../http/session.ts";
import { href } from "../paths.ts";
import { type Choices, ConfirmButton, Field, SearchBar, Select } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card, Empty, Heading, Table } from "../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { Badge, Time } from "../ui/values.tsx";

const SOON_DAYS = 14;
const ROLE_CHOICES: Choices = [
  ["reader", "Reader: uses skills"],
  ["contributor", "Contributor: also submits"],
  ["maintainer", "Maintainer: also decides for a team"],
  ["admin", "Admin: changes anything"],
];
const KINDS: Choices = [
  ["person", "A person"],
  ["job", "A job, such as CI"],
];
const LIFETIMES: Choices = [
  ...[1, 7, 30, 90, 365].map((days) => [String(days), `In ${plural(days, "day")}`] as const),
  ["never", "Never"],
];

const Filters = z.object({ q: z.string().trim().default(""), holder: z.string().optional(), page: PageNumber });
const Lifetime = z.object({ days: z.union([z.literal("never"), Ordinal.max(3650)]) });

const inDays = (days: number): string => new Date(Date.now() + days * DAY_MS).toISOString();
const isLive = ({ revokedAt, expiresAt }: TokenInfo): boolean => !revokedAt && (!expiresAt || expiresAt > now());

function TokenStatus(token: TokenInfo) {
  const { revokedAt, expiresAt } = token;
  // A token that is renewed after it expires is marked as revoked at that time.
  if (revokedAt && revokedAt !== expiresAt)
    return (
      <Badge tone="bad">
        revoked <Time at={revokedAt} />
      </Badge>
    );
  if (!expiresAt) return <Badge tone="good">never expires</Badge>;
  if (!isLive(token))
    return (
      <Badge>
        expired <Time at={expiresAt} />
      </Badge>
    );
  return (
    <Badge tone={expiresAt < inDays(SOON_DAYS) ? "warn" : "good"}>
      expires <Time at={expiresAt} />
    </Badge>
  );
}

const Row = ({ token, isOwn }: { token: TokenInfo; isOwn: boolean }) => (
  <tr>
    <td>
      <a class="name" href={token.account && href(["people", token.account])}>
        {token.name}
      </a>{" "}
      {token.kind === "job" && <Badge>job</Badge>}
      {token.holder !== token.name && <span class="quiet"> held by {token.holder}</span>}
    </td>
    <td>{token.role}</td>
    <td class="quiet">
      <Time at={token.createdAt} />
    </td>
    <td>
      <TokenStatus {...token} />
    </td>
    <td class="number">
      {isLive(token) && (
        <ConfirmButton
          label="Revoke"
          question={`Revoke ${token.name}?`}
          action={href(["tokens", token.name, "revoke"])}
        >
          {isOwn && "This token is yours. "}
          Its agents and console sessions lose access, and this cannot be undone.
        </ConfirmButton>
      )}
    </td>
  </tr>
);

const NewTokenForm = ({ values, error, teams }: Draft & { teams: string[] }) => (
  <Card title="New token">
    <form class="stack padded" method="post" action={href(["tokens"])}>
      <ErrorNotice error={error} />
      <div class="fields">
        <Field label="Name">
          <input name="name" value={values?.name} placeholder="Who or what holds it" autocomplete="off" required />
        </Field>
        <Field label="Role">
          <Select name="role" choices={ROLE_CHOICES} value={values?.role} />
        </Field>
        <Field label="Team">
          <Select
            name="team"
            choices={[["", "None"], ...teams.map((team) => [team, team] as const)]}
            value={values?.team}
          />
        </Field>
      </div>
      <div class="fields">
        <Field label="For">
          <Select name="kind" choices={KINDS} value={values?.kind} />
        </Field>
        <Field label="Existing holder">
          <input name="holder" value={values?.holder} placeholder="Optional" autocomplete="off" />
        </Field>
        <Field label="Expires">
          <Select name="days" choices={LIFETIMES} value={values?.days ?? "90"} />
        </Field>
        <button type="submit" class="primary">
          Create token
        </button>
      </div>
    </form>
  </Card>
);

function tokensPage(c: PageContext, { q, holder, page }: z.infer<typeof Filters>, draft?: Draft) {
  const all = c.var.store.admin.tokens.list();
  const found = all
    .filter(({ name, role }) => name.toLowerCase().includes(q.toLowerCase()) || role === q.toLowerCase())
    .sort((a, b) => Number(isLive(b)) - Number(isLive(a)));
  return c.render(
    <>
      <Heading
        title="Tokens"
        lead="Give each person and each CI job their own, so that the audit log can tell them apart."
      />
      <NewTokenForm values={{ holder }} {...draft} teams={c.var.store.teams.names()} />
      {all.length > 0 && <SearchBar label="Search by name or role" value={q} />}
      <Card title={plural(found.filter(isLive).length, "live token")}>
        {found.length === 0 ? (
          <Empty title={q ? "No token matches" : "No tokens yet"}>
            {!q && "Make an admin token for yourself, and keep the Worker's admin secret for emergencies."}
          </Empty>
        ) : (
          <Table columns={["Name", "Role", "Created", "Status", ""]} stacked>
            {pageOf(found, page).map((token) => (
              <Row token={token} isOwn={token.account === c.var.store.principal.id} />
            ))}
          </Table>
        )}
      </Card>
      <Pager page={page} total={found.length} />
    </>,
    { title: "Tokens" },
  );
}

export const tokens = new Hono<ApiEnv>().basePath("/tokens");

tokens.use(allow("administer"));

tokens.get("/", query(Filters), (c) => tokensPage(c, c.req.valid("query")));

tokens.post("/", (c) =>
  submit(
    c,
    (values) => {
      const { days } = parse(Lifetime, values);
      const expiresAt = days === "never" ? undefined : inDays(days);
      const teams = values.team ? [values.team] : undefined;
      const request = parse(TokenRequest, { ...values, account: values.holder?.trim(), teams, expiresAt });
      if (request.role === "maintainer" && !teams)
        throw new SluiceError(
          "invalid_request",
          "A maintainer maintains a team. Choose one, or create it under Teams.",
        );
      const { accounts, admin } = c.var.store;
      const namesake = !request.account && accounts.find(request.name);
      if (namesake && !admin.tokens.heldBy(namesake.id).some(({ name }) => name === request.name))
        throw new SluiceError(
          "conflict",
          `Someone is named "${request.name}". Name them as its holder, or choose another name.`,
        );
      if (values.team) c.var.store.teams.assertKnown(values.team);
      const { name, role, token } = c.var.store.admin.tokens.create(request, c.var.store.principal);
      return confirm(c, href(["tokens"]), {
        message: `Created ${name}, with the ${role} role. Copy the token now: it is not shown again.`,
        secret: { label: "Token", text: token },
      });
    },
    (draft) => tokensPage(c, Filters.parse({}), draft),
  ),
);

tokens.post("/:name/revoke", (c) => {
  const { name } = c.var.store.admin.tokens.revoke(c.req.param("name"), c.var.store.principal.name);
  return confirm(c, href(["tokens"]), { message: `Revoked ${name}.` });
});
