import { Hono } from "hono";
import * as z from "zod";
import { type TeamView, typedTerms } from "../../../../shared/api/views.ts";
import { sha256 } from "../../../../shared/digest.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { foldName } from "../../../../shared/records/names.ts";
import { linkForecast } from "../../../../shared/records/outcome.ts";
import { clip, plural } from "../../../../shared/text.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { previewView } from "../../../store/shared-skills.ts";
import { WITHOUT_DEFAULT } from "../../../store/view-warnings.ts";
import { type Draft, query, submit } from "../../http/input.ts";
import { confirm, may, type PageContext } from "../../http/session.ts";
import { href } from "../../paths.ts";
import { ConfirmButton } from "../../ui/form.tsx";
import { Card, Empty, Heading } from "../../ui/page.tsx";
import { PageNumber, Pager, pageOf } from "../../ui/pager.tsx";
import { RecordList } from "../../ui/record-list.tsx";
import { Badge, Command } from "../../ui/values.tsx";
import { type ViewDraft, ViewEditor, viewFrom } from "./editor.tsx";
import { ShareList } from "./shares.tsx";

const TERMS_CHARS = 300;

function termsOf(view: TeamView): string {
  const { tags, names } = typedTerms(view);
  const terms = [...tags.map((tag) => tag.replace(/^!?/, "$&#")), ...names];
  return clip(terms.join(", "), TERMS_CHARS) || "No tags or names, so it holds nothing.";
}

const DefaultBadge = ({ isDefault }: TeamView) => (isDefault ? <Badge tone="good">default</Badge> : null);

function listPage(c: PageContext, draft?: ViewDraft) {
  const all = c.var.store.views.list();
  return c.render(
    <>
      <Heading
        title="Views"
        lead="A View narrows what is offered to the part of the catalog that a team or project needs."
      />
      <div class={may(c, "administer") ? "split roomy" : undefined}>
        <Card title={plural(all.length, "View")}>
          {all.length === 0 && (
            <Empty title="No Views yet">Every agent chooses from the whole catalog until an admin makes one.</Empty>
          )}
          <ul class="rows">
            {all.map((view) => (
              <li>
                <div>
                  <div class="line">
                    <a class="name" href={href(["views", view.name])}>
                      {view.name}
                    </a>
                    <DefaultBadge {...view} />
                  </div>
                  <p class="summary">{termsOf(view)}</p>
                </div>
              </li>
            ))}
          </ul>
        </Card>
        {may(c, "administer") && <ViewEditor {...draft} />}
      </div>
    </>,
    { title: "Views" },
  );
}

function viewPage(c: PageContext, name: string, page: number, draft?: ViewDraft) {
  const { views, records, shares } = c.var.store;
  const view = views.get(name);
  const members = views.members(name);
  const title = (
    <>
      {name} <DefaultBadge {...view} />
    </>
  );
  return c.render(
    <>
      <Heading above={<a href={href(["views"])}>Views</a>} title={title} lead={termsOf(view)}>
        <a class="button small" href={href(["playground"], { view: name })}>
          Try a prompt
        </a>
        {may(c, "administer") && (
          <ConfirmButton label="Remove" question={`Remove ${name}?`} action={href(["views", name, "remove"])}>
            Its shared links stop working. Its records stay in the catalog.
            {view.isDefault && ` It is the default. ${WITHOUT_DEFAULT}`}
          </ConfirmButton>
        )}
      </Heading>
      <div class="split roomy aside-first">
        <div class="stack">
          <Card title={plural(members.length, "member")} aside={<a href={href([], { view: name })}>Search them</a>}>
            {members.length === 0 && <Empty title="No members">No live record has one of its tags or names.</Empty>}
            <RecordList records={pageOf(members, page).map((member) => records.get(member.name))} />
          </Card>
          <Pager page={page} total={members.length} />
        </div>
        <aside class="stack">
          {may(c, "administer") && <ViewEditor view={view} {...draft} />}
          {may(c, "administer") && (
            <ShareList
              view={name}
              members={members.map((member) => member.name)}
              shares={shares.list().filter((share) => share.view === name)}
            />
          )}
          <Command label="Copy its skills into a project">{`sluice pull --view ${name}`}</Command>
        </aside>
      </div>
    </>,
    { title: `${name} · Views` },
  );
}

/** Saves a View, unless there is something to say first that the form has not shown. */
function save(
  c: PageContext,
  view: TeamView,
  values: Draft["values"],
  again: (draft: ViewDraft) => Response | Promise<Response>,
) {
  const { views } = c.var.store;
  const preview = previewView(c.var.store, view);
  const isShared = preview.links.length > 0;
  const lines = [...preview.warnings, ...(isShared ? [linkForecast(preview)] : [])];
  const digest = sha256(JSON.stringify([view, lines]));
  if (lines.length > 0 && values?.shown !== digest) return again({ values, warning: { lines, digest, isShared } });
  views.save(view, c.var.store.principal.name);
  const message = `Saved ${view.name}, which holds ${plural(views.members(view.name).length, "record")}.`;
  return confirm(c, href(["views", view.name]), { message });
}

export const views = new Hono<ApiEnv>().basePath("/views");

const admin = allow("administer");

views.get("/", (c) => listPage(c));

views.post("/", admin, (c) =>
  submit(
    c,
    (values) => {
      const view = viewFrom(foldName(values.name ?? ""), values);
      if (!c.var.store.views.list().some(({ name }) => name === view.name))
        return save(c, view, values, (draft) => listPage(c, draft));
      throw new SluiceError("conflict", `A View named "${view.name}" exists. Edit it, or choose another name.`);
    },
    (draft) => listPage(c, draft),
  ),
);

views.get("/:name", query(z.object({ page: PageNumber })), (c) =>
  viewPage(c, c.req.param("name"), c.req.valid("query").page),
);

views.post("/:name", admin, (c) => {
  const { name } = c.var.store.views.get(c.req.param("name"));
  const again = (draft: ViewDraft) => viewPage(c, name, 1, draft);
  return submit(c, (values) => save(c, viewFrom(name, values), values, again), again);
});

views.post("/:name/remove", admin, (c) => {
  const { name } = c.req.param();
  c.var.store.views.remove(name, c.var.store.principal.name);
  return confirm(c, href(["views"]), { message: `Removed ${name}.` });
});
