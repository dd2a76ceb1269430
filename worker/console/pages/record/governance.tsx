import { Hono } from "hono";
import * as z from "zod";
import { Action, type Change, type Outcome, REASON_CHARS, ReasonRequest } from "../../../../shared/api/governance.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { changesBetween } from "../../../../shared/records/changes.ts";
import { aftermath, forecast, subjectOf } from "../../../../shared/records/outcome.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { type Draft, idIn, Ordinal, parse, query, submit } from "../../http/input.ts";
import { confirm, type PageContext } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { Diff } from "../../ui/diff.tsx";
import { Checkbox, Field } from "../../ui/form.tsx";
import { ErrorNotice, Notice } from "../../ui/notice.tsx";
import { Card, Heading } from "../../ui/page.tsx";

const FOR_THE_LOG = "It is kept in the audit log.";
const FOR_EVERYONE = "Sessions that already hold it are told this, and anyone with a token can read it.";

const WORDS: Record<Action, { button: string; done: string; lead: string; hint: string; isDangerous?: boolean }> = {
  rollback: {
    button: "Roll back",
    done: "Rolled back",
    lead: "Its content is published again as the next version. Below is what changes for agents.",
    hint: `${FOR_THE_LOG} Maintainers see it in the history.`,
  },
  revoke: {
    button: "Revoke",
    done: "Revoked",
    lead: "Its content is no longer served, offered or loaded, from caches either, and cannot be published again.",
    hint: FOR_EVERYONE,
    isDangerous: true,
  },
  unrevoke: {
    button: "Unrevoke",
    done: "Unrevoked",
    lead: "This lifts one revocation, and no other.",
    hint: FOR_THE_LOG,
  },
  remove: {
    button: "Remove",
    done: "Removed",
    lead: "It leaves the catalog and keeps its history. Sessions that hold it are not told.",
    hint: FOR_THE_LOG,
    isDangerous: true,
  },
  erase: {
    button: "Erase",
    done: "Erased",
    lead: "Its files are deleted from this Worker, from machines and from later backups. If they held a secret, replace the secret too.",
    hint: `${FOR_EVERYONE} Leave the secret out.`,
    isDangerous: true,
  },
};

const subjectIn = (change: Change): string =>
  "review" in change ? `submission ${change.review}` : subjectOf(change.name, change.version);

function pageAfter(c: PageContext, change: Change): string {
  if ("review" in change) return href(["reviews"]);
  return c.var.store.history.newest(change.name) ? recordHref(change.name, "history") : href(["withdrawn"]);
}

async function rollbackDiff(c: PageContext, { name, restores }: Outcome) {
  const { records, history, snapshots } = c.var.store;
  const live = records.find(name);
  const restored = await snapshots.files(history.get(name, restores!).snapshot);
  const changes = changesBetween(live ? await snapshots.files(live.snapshot) : [], restored, c.req.query("file"));
  return (
    <Diff changes={changes} hrefOf={(path) => recordHref(name, "files", { version: restores, path, source: 1 })} />
  );
}

/** Says what a change will do, and asks why. */
async function formPage(c: PageContext, change: Change, { values, error }: Draft = {}) {
  const outcome = c.var.store.governance.preview(change);
  const { button, lead, hint, isDangerous } = WORDS[change.action];
  const isRollback = change.action === "rollback";
  const to = isRollback ? (change.version ?? outcome.restores) : undefined;
  const title = to ? `Roll back to version ${to}` : `${button} ${subjectIn(change)}`;
  const back = pageAfter(c, change);
  return c.render(
    <>
      <Heading above={<a href={back}>{"review" in change ? "Reviews" : change.name}</a>} title={title} lead={lead} />
      <Card>
        <form class="stack padded" method="post" action={to ? recordHref(outcome.name, "rollback", { to }) : undefined}>
          <ErrorNotice error={error} />
          <Notice tone="warn">
            {forecast(change.action, outcome).map((line) => (
              <p>{line}</p>
            ))}
          </Notice>
          <Field label="Reason" hint={hint}>
            <input
              name="reason"
              value={values?.reason}
              maxlength={REASON_CHARS}
              autocomplete="off"
              required
              autofocus
            />
          </Field>
          {change.action === "erase" && <Checkbox name="isSure">I know that this cannot be undone</Checkbox>}
          <div class="actions">
            <button type="submit" class={isDangerous ? "primary danger" : "primary"}>
              {button}
            </button>
            <a class="button" href={back}>
              Cancel
            </a>
          </div>
        </form>
      </Card>
      {isRollback && (await rollbackDiff(c, outcome))}
    </>,
    { title },
  );
}

const ownState = ({ version, restores }: Outcome): string =>
  version ? `Version ${version}${restores ? `, which restores ${restores},` : ""} is live.` : "No version is live.";

const post = (c: PageContext, change: Change): Promise<Response> =>
  submit(
    c,
    async (values) => {
      if (change.action === "erase" && !values.isSure)
        throw new SluiceError("invalid_request", "Nothing was erased. Tick the box first.");
      const { reason } = parse(ReasonRequest, values);
      if (!reason) throw new SluiceError("invalid_request", "Give a reason.");
      const outcome = await c.var.store.governance.make(change, reason);
      const subject = change.action === "rollback" ? outcome.name : subjectIn(change);
      const live = aftermath(outcome, ownState(outcome));
      const message = outcome.isRepeat
        ? `Nothing changed. ${live}`
        : `${WORDS[change.action].done} ${subject}. ${live} Active sessions follow within 30 seconds.`;
      return confirm(c, pageAfter(c, change), { message });
    },
    (draft) => formPage(c, change, draft),
  );

const answer = (c: PageContext, change: Change) => (c.req.method === "POST" ? post(c, change) : formPage(c, change));

export const governance = new Hono<ApiEnv>();

const target = query(z.object({ to: z.optional(Ordinal), version: z.optional(Ordinal) }));

for (const action of Action.options) {
  governance.on(
    ["GET", "POST"],
    `/records/:name/${action}`,
    allow(action === "erase" ? "administer" : "maintain"),
    target,
    (c) => {
      const { to, version } = c.req.valid("query");
      const chosen = action === "rollback" ? to : action === "remove" ? undefined : version;
      return answer(c, { action, name: c.req.param("name"), version: chosen });
    },
  );
}

governance.on(["GET", "POST"], "/reviews/:id/erase", allow("administer"), (c) =>
  answer(c, { action: "erase", review: idIn(c) }),
);
