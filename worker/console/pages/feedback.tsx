import { Hono } from "hono";
import { useRequestContext } from "hono/jsx-renderer";
import {
  describeSent,
  type Feedback,
  FeedbackQuery,
  FeedbackRequest,
  NOTE_CHARS,
  recipientsOf,
} from "../../../shared/api/feedback.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { type Draft, parse, query, submit } from "../http/input.ts";
import { confirm, may, type PageContext } from "../http/session.ts";
import { href, recordHref, senderOf } from "../paths.ts";
import { Field, Select } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card, Empty, Heading, Tabs } from "../ui/page.tsx";
import { offsetOf, PAGE_SIZE, PageNumber, Pager } from "../ui/pager.tsx";
import { Badge, Lines, RecordLink, Time, type Tone } from "../ui/values.tsx";
import { RecordFrame } from "./record/frame.tsx";

const KINDS: Record<Feedback["kind"], [label: string, tone: Tone]> = {
  helpful: ["Helpful", "good"],
  unhelpful: ["Not helpful", "bad"],
  request: ["Request", "warn"],
};

function Item({ item }: { item: Feedback }) {
  const { id, kind, name, version, note, sentAt, sentBy, doneAt, doneBy } = item;
  const [label, tone] = KINDS[kind];
  const isOwner = useRequestContext<ApiEnv>().var.store.feedback.isOwnerOf(item);
  return (
    <li>
      <div>
        <div class="line">
          <Badge tone={tone}>{label}</Badge>
          {name && <RecordLink name={name} />}
          {version && <span class="quiet">v{version}</span>}
          {doneAt && <Badge>done by {doneBy}</Badge>}
        </div>
        {note && (
          <p>
            <Lines text={note} />
          </p>
        )}
        <p class="quiet">
          <Time at={sentAt} /> from {sentBy}, to {recipientsOf(item)}
        </p>
      </div>
      {isOwner && !doneAt && (
        <form class="actions" method="post" action={href(["feedback", id, "done"])}>
          <button type="submit" class="small">
            Mark done
          </button>
        </form>
      )}
    </li>
  );
}

const Shown = FeedbackQuery.pick({ state: true }).extend({ page: PageNumber });

function List({ name }: { name?: string }) {
  const c = useRequestContext<ApiEnv>();
  const { state, page } = parse(Shown, c.req.query());
  const { feedback, total } = c.var.store.feedback.list({ name, state, offset: offsetOf(page), limit: PAGE_SIZE });
  const tabs = [
    { label: "Waiting", href: c.req.path, isCurrent: state === "waiting" },
    { label: "All", href: `${c.req.path}?state=all`, isCurrent: state === "all" },
  ];
  const title = may(c, "maintain") ? "For you, and from you" : "What you have sent";
  return (
    <>
      <Card title={title} aside={<Tabs look="segments" label="State" tabs={tabs} />}>
        {feedback.length > 0 ? (
          <ul class="rows wrapping">
            {feedback.map((item) => (
              <Item item={item} />
            ))}
          </ul>
        ) : (
          <Empty title={state === "all" ? "No feedback" : "Nothing is waiting"} />
        )}
      </Card>
      <Pager page={page} total={total} />
    </>
  );
}

const NoteField = ({ label, values, required }: Draft & { label: string; required?: boolean }) => (
  <Field label={label} hint="Only this and your name are sent. Secrets are redacted.">
    <textarea name="note" rows={3} maxlength={NOTE_CHARS} required={required}>
      {values?.note}
    </textarea>
  </Field>
);

function inboxPage(c: PageContext, { values, error }: Draft = {}) {
  const teams = c.var.store.teams.names().map((team) => [team, `The maintainers of ${team}`] as const);
  return c.render(
    <>
      <Heading title="Feedback" lead="What developers say of skills, and the ones that they are missing." />
      <ErrorNotice error={error} />
      <List />
      <Card title="Ask for a skill">
        <form class="stack padded" method="post" action={href(["feedback"])}>
          <NoteField label="What should it do?" values={values} required />
          <Field label="Send to">
            <Select name="team" choices={[["", "The admins"], ...teams]} value={values?.team} />
          </Field>
          <div class="actions">
            <button type="submit" class="primary">
              Send request
            </button>
          </div>
        </form>
      </Card>
    </>,
    { title: "Feedback" },
  );
}

function recordPage(c: PageContext, name: string, { values, error }: Draft = {}) {
  const { history, ownerships } = c.var.store;
  history.assertKnown(name);
  return c.render(
    <RecordFrame name={name} tab="feedback">
      <ErrorNotice error={error} />
      <Card title={`Tell ${recipientsOf({ team: ownerships.of(name).owner ?? null })}`}>
        <form class="stack padded" method="post" action={recordHref(name, "feedback")}>
          <NoteField label="A note, if you like" values={values} />
          <div class="actions">
            {(["helpful", "unhelpful"] as const).map((kind) => (
              <button type="submit" name="kind" value={kind}>
                {KINDS[kind][0]}
              </button>
            ))}
          </div>
        </form>
      </Card>
      <List name={name} />
    </RecordFrame>,
    { title: `Feedback · ${name}` },
  );
}

const send = (c: PageContext, fields: object) =>
  confirm(c, c.req.path, { message: describeSent(c.var.store.feedback.send(parse(FeedbackRequest, fields))) });

export const feedback = new Hono<ApiEnv>();

feedback.get("/feedback", query(Shown), (c) => inboxPage(c));
feedback.post("/feedback", (c) =>
  submit(
    c,
    (values) => send(c, { ...values, kind: "request" }),
    (draft) => inboxPage(c, draft),
  ),
);
feedback.post("/feedback/:id/done", allow("maintain"), (c) => {
  c.var.store.feedback.markDone(c.req.param("id"));
  return confirm(c, senderOf(c), { message: "Marked done." });
});

feedback.get("/records/:name/feedback", query(Shown), (c) => recordPage(c, c.req.param("name")));
feedback.post("/records/:name/feedback", (c) =>
  submit(
    c,
    (values) => send(c, { ...values, name: c.req.param("name") }),
    (draft) => recordPage(c, c.req.param("name"), draft),
  ),
);
