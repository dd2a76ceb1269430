import { Hono } from "hono";
import type { Share } from "../../../../shared/api/views.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { shareView } from "../../../store/shared-skills.ts";
import { Ordinal, parse } from "../../http/input.ts";
import { confirm } from "../../http/session.ts";
import { href } from "../../paths.ts";
import { ConfirmButton } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Badge, Time } from "../../ui/values.tsx";

const Row = ({ id, createdAt, createdBy, revokedAt }: Share) => (
  <li>
    <div>
      <b>Link {id}</b>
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

export const ShareList = ({ view, shares }: { view: string; shares: Share[] }) => (
  <Card title="Shared links">
    <ul class="rows">
      {shares.map((share) => (
        <Row {...share} />
      ))}
    </ul>
    <form class="stack padded" method="post" action={href(["views", view, "shares"])}>
      <p class="quiet">
        Anyone who has a link can download this View's skills, with no token. Private records are left out.
      </p>
      <button type="submit">Make a link</button>
    </form>
  </Card>
);

export const shares = new Hono<ApiEnv>();

shares.post("/views/:name/shares", allow("administer"), (c) => {
  const { id, view, path } = shareView(c.var.store, c.req.param("name"));
  return confirm(c, href(["views", view]), {
    message: `Made link ${id}. Copy it now: it is not shown again.`,
    secret: { label: "Install its skills", text: `DO_NOT_TRACK=1 npx skills add ${new URL(path, c.req.url)}` },
  });
});

shares.post("/shares/:id/revoke", allow("administer"), (c) => {
  const { id, view } = c.var.store.shares.revoke(parse(Ordinal, c.req.param("id")), c.var.store.principal.name);
  return confirm(c, href(["views", view]), { message: `Revoked link ${id}.` });
});
