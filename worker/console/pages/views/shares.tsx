import { Hono } from "hono";
import { useRequestContext } from "hono/jsx-renderer";
import type { Share } from "../../../../shared/api/views.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { plural } from "../../../../shared/text.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { shareView, whyNotPortable } from "../../../store/shared-skills.ts";
import { idIn } from "../../http/input.ts";
import { confirm } from "../../http/session.ts";
import { href } from "../../paths.ts";
import { ConfirmButton } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Card } from "../../ui/page.tsx";
import { PAGE_SIZE } from "../../ui/pager.tsx";
import { Badge, count, RecordLink, Time } from "../../ui/values.tsx";
import { installLine } from "../link.tsx";

const Row = ({ id, createdAt, createdBy, revokedAt, isBroken }: Share & { isBroken: boolean }) => (
  <li>
    <div>
      <b>Link {id}</b> {isBroken && !revokedAt && <Badge tone="bad">not working</Badge>}
      <p class="quiet">
        <Time at={createdAt} /> by {createdBy}
      </p>
    </div>
    {revokedAt ? (
      <Badge>revoked</Badge>
    ) : (
      <ConfirmButton label="Revoke" question={`Revoke link ${id}?`} action={href(["shares", id, "revoke"])}>
        It stops working at once. Copies that were installed from it stay where they are.
      </ConfirmButton>
    )}
  </li>
);

const LeftOut = ({ records }: { records: { name: string; why: string }[] }) => (
  <details>
    <summary>{plural(records.length, "member")} left out</summary>
    {records.slice(0, PAGE_SIZE).map(({ name, why }) => (
      <p class="quiet">
        <RecordLink name={name} />: {why}
      </p>
    ))}
    {records.length > PAGE_SIZE && <p class="quiet">and {count(records.length - PAGE_SIZE)} more</p>}
  </details>
);

export function ShareList({ view, members, shares }: { view: string; members: string[]; shares: Share[] }) {
  const { store } = useRequestContext<ApiEnv>().var;
  const open = new Set(
    store
      .asLinkHolder()
      .views.members(view)
      .map(({ name }) => name),
  );
  const isTooLarge = open.size > LIMITS.sharedSkills;
  const leftOut = (isTooLarge ? [] : members).flatMap((name) => {
    const why = open.has(name) ? whyNotPortable(store.records.get(name)) : "it is private";
    return why ? { name, why } : [];
  });
  return (
    <Card title="Shared links">
      <ul class="rows">
        {shares.map((share) => (
          <Row {...share} isBroken={isTooLarge} />
        ))}
      </ul>
      {isTooLarge ? (
        <Notice tone="bad">
          A link serves up to {plural(LIMITS.sharedSkills, "record")}, and this View would give it {count(open.size)}.
          No link works until you narrow it.
        </Notice>
      ) : (
        <form class="stack padded" method="post" action={href(["views", view, "shares"])}>
          <p class="quiet">
            Anyone who has a link can download {count(members.length - leftOut.length)} of its{" "}
            {plural(members.length, "member")}, with no token. Links always leave private records out.
          </p>
          {leftOut.length > 0 && <LeftOut records={leftOut} />}
          <button type="submit">Make a link</button>
        </form>
      )}
    </Card>
  );
}

export const shares = new Hono<ApiEnv>();

shares.post("/views/:name/shares", allow("administer"), (c) => {
  const { id, view, path } = shareView(c.var.store, c.req.param("name"));
  return confirm(c, href(["views", view]), {
    message: `Made link ${id}. Copy it now: it is not shown again.`,
    secret: { label: "Install its skills", text: installLine(new URL(path, c.req.url)) },
  });
});

shares.post("/shares/:id/revoke", allow("administer"), (c) => {
  const { id, view } = c.var.store.shares.revoke(idIn(c), c.var.store.principal.name);
  return confirm(c, href(["views", view]), { message: `Revoked link ${id}.` });
});
