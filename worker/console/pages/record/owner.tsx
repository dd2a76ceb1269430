import { Hono } from "hono";
import * as z from "zod";
import { describeOwnership, type Ownership, TeamName } from "../../../../shared/api/teams.ts";
import { can } from "../../../access/can.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { isSameOwnership, ownershipOf } from "../../../store/ownerships.ts";
import { type Draft, parse, query, submit } from "../../http/input.ts";
import { confirm, type PageContext } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { Checkbox, type Choices, Field, Select } from "../../ui/form.tsx";
import { ErrorNotice, Notice } from "../../ui/notice.tsx";
import { Card, Heading } from "../../ui/page.tsx";

const Choice = z.object({ owner: TeamName.optional(), private: z.stringbool().optional() });

function sightChange(now: Ownership, next: Ownership): string {
  const cached = "Their machines drop it at the next check.";
  if (now.private && !next.private)
    return "Everyone gains sight of it, earlier versions included. So does any shared link whose View holds it.";
  if (!now.private && next.private)
    return `Everyone but the members of ${next.owner} and admins loses sight of it, and so do shared links. ${cached}`;
  if (!next.private) return "Nobody gains or loses sight of it.";
  return `The members of ${next.owner} gain sight of it, earlier versions included. Those who are only in ${now.owner} lose it. ${cached}`;
}

function forecast(c: PageContext, now: Ownership, next: Ownership): string[] {
  const { principal } = c.var.store;
  const deciders = ({ owner }: Ownership) => (owner ? `the maintainers of ${owner}` : "admins alone");
  const loss = can(principal, "read", next) ? "be able to change it" : "see it";
  return [
    sightChange(now, next),
    ...(now.owner === next.owner ? [] : [`It will be up to ${deciders(next)}, in place of ${deciders(now)}.`]),
    ...(can(principal, "maintain", next) ? [] : [`You will no longer ${loss}, so you cannot undo this.`]),
  ];
}

function ownerPage(c: PageContext, name: string, chosen?: Ownership, { error }: Draft = {}) {
  const { governance, history, ownerships, teams } = c.var.store;
  governance.authorize(name);
  history.assertKnown(name);
  if (chosen?.owner) teams.assertKnown(chosen.owner);
  const now = ownerships.of(name);
  const next = chosen ?? now;
  const lacksTeam = next.private && !next.owner;
  const isChange = !lacksTeam && !isSameOwnership(now, next);
  const choices: Choices = [["", "No team: admins decide"], ...teams.names().map((team) => [team, team] as const)];
  const title = `Owner of ${name}`;
  return c.render(
    <>
      <Heading above={<a href={recordHref(name)}>{name}</a>} title={title} lead={`It is ${describeOwnership(now)}.`} />
      <Card>
        {isChange ? (
          <form class="stack padded" method="post" action={recordHref(name, "owner")}>
            <ErrorNotice error={error} />
            <h2>It will be {describeOwnership(next)}</h2>
            <Notice tone="warn">
              {forecast(c, now, next).map((line) => (
                <p>{line}</p>
              ))}
            </Notice>
            <input type="hidden" name="owner" value={next.owner} />
            <input type="hidden" name="private" value={String(Boolean(next.private))} />
            <div class="actions">
              <button type="submit" class="primary">
                Change it
              </button>
              <a class="button" href={recordHref(name, "owner")}>
                Choose again
              </a>
            </div>
          </form>
        ) : (
          <form class="stack padded">
            <ErrorNotice error={lacksTeam ? "A record can be private only to a team. Choose one." : error} />
            {chosen && !lacksTeam && <Notice tone="plain">It is so already.</Notice>}
            <Field label="Team" hint="Its maintainers publish, approve, roll back and revoke the record.">
              <Select name="owner" choices={choices} value={next.owner} />
            </Field>
            <Checkbox name="private" checked={next.private}>
              Private: only the team and admins can see it
            </Checkbox>
            <div class="actions">
              <button type="submit" class="primary" name="preview" value="1">
                See what changes
              </button>
            </div>
          </form>
        )}
      </Card>
    </>,
    { title },
  );
}

export const owner = new Hono<ApiEnv>().basePath("/records/:name/owner");

owner.get("/", allow("maintain"), query(Choice.extend({ preview: z.string().optional() })), (c) => {
  const { preview, ...choice } = c.req.valid("query");
  return ownerPage(c, c.req.param("name"), preview ? ownershipOf(choice.owner, choice.private) : undefined);
});

owner.post("/", allow("maintain"), (c) => {
  const { name } = c.req.param();
  const { governance, principal } = c.var.store;
  return submit(
    c,
    (values) => {
      const choice = parse(Choice.required({ private: true }), values);
      const next = governance.setOwnership(name, { ...choice, owner: choice.owner ?? null });
      const page = can(principal, "read", next) ? recordHref(name, "history") : href();
      return confirm(c, page, { message: `${name} is now ${describeOwnership(next)}.` });
    },
    (draft) => ownerPage(c, name, undefined, draft),
  );
});
