import { Hono } from "hono";
import * as z from "zod";
import type { Account } from "../../../../shared/api/accounts.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { listed } from "../../../../shared/records/outcome.ts";
import { plural } from "../../../../shared/text.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { type Draft, listOf, query, submit } from "../../http/input.ts";
import { confirm, type PageContext } from "../../http/session.ts";
import { href } from "../../paths.ts";
import { ConfirmButton, Field, SearchBar } from "../../ui/form.tsx";
import { ErrorNotice, Notice } from "../../ui/notice.tsx";
import { Card, Empty, Facts, Heading, Table } from "../../ui/page.tsx";
import { nearestPage, offsetOf, PAGE_SIZE, PageNumber, Pager } from "../../ui/pager.tsx";
import { Badge, count, Time } from "../../ui/values.tsx";
import { BelongingLists, canHandOver } from "./belongings.tsx";

const AccountBadges = ({ kind, closedAt }: Account) => (
  <>
    {kind === "job" && <Badge>job</Badge>}
    {closedAt && <Badge tone="bad">closed</Badge>}
  </>
);

const TeamLinks = ({ teams, maintains }: Account) => (
  <span class="line">
    {teams.map((team) => (
      <a href={href(["teams", team])}>
        {team}
        {maintains.includes(team) && " (maintainer)"}
      </a>
    ))}
  </span>
);

const Row = (account: Account) => (
  <tr>
    <td>
      <a class="name" href={href(["people", account.id])}>
        {account.name}
      </a>{" "}
      <AccountBadges {...account} />
    </td>
    <td>{account.role ?? <span class="quiet">no access</span>}</td>
    <td class="detail">
      <TeamLinks {...account} />
    </td>
  </tr>
);

const belongingsOf = (c: PageContext) => c.var.store.admin.offboarding.belongingsOf(c.req.param("id")!);

function offboardPage(c: PageContext, { values = {}, error }: Draft = {}) {
  const belongings = belongingsOf(c);
  const { account, leaderless } = belongings;
  const back = href(["people", account.id]);
  const title = `Offboard ${account.name}`;
  return c.render(
    <>
      <Heading
        above={<a href={back}>{account.name}</a>}
        title={title}
        lead="They lose their access and their teams at once. All that is below ends, unless you hand it over. What they published stays."
      />
      <form class="stack" method="post" action={href(["people", account.id, "offboard"])} autocomplete="off">
        <ErrorNotice error={error} />
        {leaderless.length > 0 && (
          <Notice tone="warn">{listed(leaderless)} will have no maintainer, so only admins will decide there.</Notice>
        )}
        <BelongingLists belongings={belongings} choices={values} />
        <Card>
          <div class="stack padded">
            {canHandOver(belongings) && (
              <Field
                label="Who takes over"
                hint="A person's name. A token keeps its secret, which the leaver has seen."
              >
                <input name="to" value={values.to} />
              </Field>
            )}
            <div class="actions">
              {/* Enter presses a form's first button, and this one does nothing. */}
              <button type="submit" formmethod="dialog" hidden />
              <button type="submit" class="primary danger">
                Offboard
              </button>
              <a class="button" href={back}>
                Cancel
              </a>
            </div>
          </div>
        </Card>
      </form>
    </>,
    { title },
  );
}

export const people = new Hono<ApiEnv>().basePath("/people");

people.use(allow("administer"));

people.get("/", query(z.object({ q: z.string().trim().default(""), page: PageNumber })), (c) => {
  const { q, page } = c.req.valid("query");
  const { accounts } = c.var.store;
  const total = accounts.count(q);
  return c.render(
    <>
      <Heading title="People" lead="Everyone who has signed in or been given a token, and the jobs that hold one." />
      <SearchBar label="Search by name" value={q} />
      <Card title={total === 1 ? "1 person or job" : `${count(total)} people and jobs`}>
        {total === 0 ? (
          <Empty title={q ? "Nobody matches" : "Nobody yet"}>
            {!q && <a href={href(["tokens"])}>Give someone a token</a>}
          </Empty>
        ) : (
          <Table columns={["Name", "Role", "Teams"]} stacked>
            {accounts.search(q, offsetOf(nearestPage(page, total)), PAGE_SIZE).map((account) => (
              <Row {...account} />
            ))}
          </Table>
        )}
      </Card>
      <Pager page={page} total={total} />
    </>,
    { title: "People" },
  );
});

people.get("/:id", (c) => {
  const belongings = belongingsOf(c);
  const { account } = belongings;
  const { id, name, role, teams, createdAt, closedAt } = account;
  const canOffboard = id !== c.var.store.principal.id && (!closedAt || canHandOver(belongings));
  const title = (
    <>
      {name} <AccountBadges {...account} />
    </>
  );
  return c.render(
    <>
      <Heading above={<a href={href(["people"])}>People</a>} title={title}>
        <a class="button" href={href(["audit"], { actor: id })}>
          Their changes
        </a>
        {!closedAt && (
          <a class="button" href={href(["tokens"], { holder: name })}>
            New token…
          </a>
        )}
        {closedAt && account.signsIn && (
          <ConfirmButton
            label="Readmit"
            question={`Let ${name} sign in again?`}
            action={href(["people", id, "readmit"])}
          >
            They get a new account, with the role and teams that their groups give.
          </ConfirmButton>
        )}
        {canOffboard && (
          <a class="button danger" href={href(["people", id, "offboard"])}>
            Offboard…
          </a>
        )}
      </Heading>
      <div class="split aside-first">
        <div class="stack">
          <BelongingLists belongings={belongings} />
          {!role && !canHandOver(belongings) && (
            <Card>
              <Empty title="No access, and nothing left behind" />
            </Card>
          )}
        </div>
        <aside>
          <Facts
            facts={{
              Role: role,
              Teams: teams.length > 0 && <TeamLinks {...account} />,
              Added: <Time at={createdAt} />,
              Closed: closedAt && <Time at={closedAt} />,
            }}
          />
        </aside>
      </div>
    </>,
    { title: `${name} · People` },
  );
});

people.post("/:id/readmit", (c) => {
  const { admin, principal } = c.var.store;
  const { id, name } = admin.identities.readmit(c.req.param("id"), principal);
  return confirm(c, href(["people", id]), { message: `${name} can sign in again.` });
});

people.get("/:id/offboard", (c) => offboardPage(c));

people.post("/:id/offboard", (c) =>
  submit(
    c,
    ({ to, tokens, links, submissions }) => {
      const handOver = {
        tokens: listOf(tokens),
        links: listOf(links).map(Number),
        submissions: listOf(submissions).map(Number),
      };
      const kept = Object.values(handOver).flat().length;
      if (to && kept === 0)
        throw new SluiceError("invalid_request", `Tick what ${to} takes over, or clear the name to end everything.`);
      const done = c.var.store.admin.offboarding.offboard(c.req.param("id"), { to: to?.trim(), handOver });
      const heir = done.to ? ` ${done.to} took over ${plural(kept, "thing")}, and the rest has ended.` : "";
      return confirm(c, href(["people", done.account.id]), { message: `Offboarded ${done.account.name}.${heir}` });
    },
    (draft) => offboardPage(c, draft),
  ),
);
