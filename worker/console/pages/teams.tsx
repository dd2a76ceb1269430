import { Hono } from "hono";
import * as z from "zod";
import { type Member, type Team, TeamName } from "../../../shared/api/teams.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { listed } from "../../../shared/records/outcome.ts";
import { plural } from "../../../shared/text.ts";
import { can } from "../../access/can.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { type Draft, parse, query, submit } from "../http/input.ts";
import { confirm, may, type PageContext } from "../http/session.ts";
import { href } from "../paths.ts";
import { Checkbox, ConfirmButton, Field, SearchBar } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card, Empty, Heading } from "../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../ui/pager.tsx";
import { RecordList } from "../ui/record-list.tsx";
import { Badge, Command } from "../ui/values.tsx";

const RECORDS_LISTED = 10;

const Filters = z.object({ q: z.string().trim().default(""), page: PageNumber });
type Filters = z.infer<typeof Filters>;

const seesMembers = (c: PageContext, owner: string) => can(c.var.store.principal, "read", { owner, private: true });
const manages = (c: PageContext, owner: string) => can(c.var.store.principal, "maintain", { owner });

function TeamRow({ c, team: { name, members, records } }: { c: PageContext; team: Team }) {
  const maintainers = members.filter(({ isMaintainer }) => isMaintainer).map((member) => member.name);
  return (
    <li>
      <div>
        <div class="line">
          <a class="name" href={href(["teams", name])}>
            {name}
          </a>
          {c.var.store.principal.teams.includes(name) && <Badge tone="good">yours</Badge>}
          {maintainers.length === 0 && <Badge tone="warn">no maintainer</Badge>}
        </div>
        {maintainers.length > 0 && <p class="summary">Maintained by {listed(maintainers)}</p>}
      </div>
      <span class="quiet">
        {seesMembers(c, name) && `${plural(members.length, "member")}, `}
        {plural(records, "record")}
      </span>
    </li>
  );
}

const NewTeamForm = ({ values, error }: Draft) => (
  <Card title="New team">
    <form class="stack padded" method="post" action={href(["teams"])}>
      <ErrorNotice error={error} />
      <Field label="Name">
        <input name="name" value={values?.name} placeholder="payments" autocomplete="off" required />
      </Field>
      <button type="submit" class="primary">
        Create team
      </button>
    </form>
  </Card>
);

function listPage(c: PageContext, { q, page }: Filters, draft?: Draft) {
  const { teams, principal } = c.var.store;
  const isOwn = ({ name }: Team) => Number(principal.teams.includes(name));
  const found = teams
    .list(principal)
    .filter(({ name }) => name.includes(foldName(q)))
    .sort((a, b) => isOwn(b) - isOwn(a));
  return c.render(
    <>
      <Heading title="Teams" lead="A team owns records, and its maintainers decide what becomes of them." />
      <div class={may(c, "administer") ? "split roomy" : undefined}>
        <div class="stack">
          <SearchBar label="Search by name" value={q} />
          <Card title={plural(found.length, "team")}>
            {found.length === 0 && (
              <Empty title={q ? "No team matches" : "No teams yet"}>{!q && "Admins decide about every record."}</Empty>
            )}
            <ul class="rows">
              {pageOf(found, page).map((team) => (
                <TeamRow c={c} team={team} />
              ))}
            </ul>
          </Card>
          <Pager page={page} total={found.length} />
        </div>
        {may(c, "administer") && <NewTeamForm {...draft} />}
      </div>
    </>,
    { title: "Teams" },
  );
}

const MemberRow = ({ c, team, member }: { c: PageContext; team: string; member: Member }) => (
  <li>
    <div class="line">
      <a class="name" href={may(c, "administer") ? href(["people", member.id]) : undefined}>
        {member.name}
      </a>
      {member.isMaintainer && <Badge tone="good">maintainer</Badge>}
      {member.fromProvider && <Badge>through a sign-in group</Badge>}
    </div>
    {manages(c, team) && !member.fromProvider && (
      <ConfirmButton
        label="Remove"
        question={`Take ${member.name} out of ${team}?`}
        action={href(["teams", team, "members", member.id, "remove"])}
      >
        {member.id === c.var.store.principal.id && "This is you. "}
        The team's private records leave their machines at the next check.
      </ConfirmButton>
    )}
  </li>
);

const AddMemberForm = ({ team, values, error }: Draft & { team: string }) => (
  <Card title="Add a member">
    <form class="stack padded" method="post" action={href(["teams", team])}>
      <ErrorNotice error={error} />
      <Field label="Person or job" hint="Add a member again to change whether they maintain the team.">
        <input name="member" value={values?.member} autocomplete="off" required />
      </Field>
      <Checkbox name="isMaintainer" checked={Boolean(values?.isMaintainer)}>
        A maintainer, who publishes, approves and manages members
      </Checkbox>
      <button type="submit" class="primary">
        Add
      </button>
    </form>
  </Card>
);

function teamPage(c: PageContext, name: string, page: number, draft?: Draft) {
  const { teams, records, principal } = c.var.store;
  const { members } = teams.get(name, principal);
  const owned = records.ownedBy(name);
  const noun = seesMembers(c, name) ? "member" : "maintainer";
  return c.render(
    <>
      <Heading above={<a href={href(["teams"])}>Teams</a>} title={name}>
        {may(c, "administer") && owned.length === 0 && (
          <ConfirmButton label="Delete" question={`Delete ${name}?`} action={href(["teams", name, "remove"])}>
            Its members keep their tokens, and their other teams.
          </ConfirmButton>
        )}
      </Heading>
      <div class={manages(c, name) ? "split roomy aside-first" : undefined}>
        <div class="stack">
          <Card title={plural(members.length, noun)}>
            {members.length === 0 && <Empty title={`No ${noun}s`}>Admins decide about its records.</Empty>}
            <ul class="rows">
              {pageOf(members, page).map((member) => (
                <MemberRow c={c} team={name} member={member} />
              ))}
            </ul>
          </Card>
          <Pager page={page} total={members.length} />
          <Card
            title={plural(owned.length, "record")}
            aside={owned.length > RECORDS_LISTED && <a href={href([], { owner: name })}>See all</a>}
          >
            {owned.length === 0 && (
              <Empty title="No records">
                <Command>{`sluice publish ./skills --owner ${name}`}</Command>
              </Empty>
            )}
            <RecordList records={owned.slice(0, RECORDS_LISTED).map((one) => records.get(one.name))} />
          </Card>
        </div>
        {manages(c, name) && (
          <aside>
            <AddMemberForm team={name} {...draft} />
          </aside>
        )}
      </div>
    </>,
    { title: `${name} · Teams` },
  );
}

export const teams = new Hono<ApiEnv>().basePath("/teams");

teams.get("/", query(Filters), (c) => listPage(c, c.req.valid("query")));

teams.post("/", allow("administer"), (c) =>
  submit(
    c,
    (values) => {
      const { teams, principal } = c.var.store;
      const { name } = parse(z.object({ name: z.string().transform(foldName).pipe(TeamName) }), values);
      if (teams.names().includes(name)) throw new SluiceError("conflict", `A team named "${name}" exists.`);
      teams.create(name, principal);
      return confirm(c, href(["teams", name]), { message: `Created ${name}. Now give it a maintainer.` });
    },
    (draft) => listPage(c, Filters.parse({}), draft),
  ),
);

teams.get("/:name", query(Filters), (c) => teamPage(c, c.req.param("name"), c.req.valid("query").page));

teams.post("/:name", allow("maintain"), (c) => {
  const { name } = c.req.param();
  return submit(
    c,
    (values) => {
      const { member } = parse(z.object({ member: z.string().trim() }), values);
      c.var.store.teams.addMember(name, member, Boolean(values.isMaintainer), c.var.store.principal);
      const message = `${member} is a ${values.isMaintainer ? "maintainer" : "member"} of ${name}.`;
      return confirm(c, href(["teams", name]), { message });
    },
    (draft) => teamPage(c, name, 1, draft),
  );
});

teams.post("/:name/members/:id/remove", allow("maintain"), (c) => {
  const { name, id } = c.req.param();
  const { teams, accounts, principal } = c.var.store;
  teams.removeMember(name, id, principal);
  return confirm(c, href(["teams", name]), { message: `Took ${accounts.get(id).name} out of ${name}.` });
});

teams.post("/:name/remove", allow("administer"), (c) => {
  const { name } = c.req.param();
  c.var.store.teams.remove(name, c.var.store.principal);
  return confirm(c, href(["teams"]), { message: `Deleted ${name}.` });
});
