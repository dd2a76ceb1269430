import { Hono } from "hono";
import type { Child, PropsWithChildren } from "hono/jsx";
import * as z from "zod";
import { REASON_CHARS, RevokeRequest, RollbackRequest, type Standing } from "../../../../shared/api/governance.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { changesBetween } from "../../../../shared/records/changes.ts";
import { requireRole } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { type Draft, Ordinal, parse, query, submit } from "../../http/input.ts";
import { confirm, type PageContext } from "../../http/session.ts";
import { recordHref } from "../../paths.ts";
import { Diff } from "../../ui/diff.tsx";
import { Field } from "../../ui/form.tsx";
import { ErrorNotice } from "../../ui/notice.tsx";
import { Card, Heading } from "../../ui/page.tsx";

interface FormProps extends Draft {
  name: string;
  title: string;
  lead: Child;
  action: string;
  button: string;
  hint: string;
  isDangerous?: boolean;
}

const ReasonPage = ({
  name,
  title,
  lead,
  action,
  button,
  hint,
  isDangerous,
  values,
  error,
  children,
}: PropsWithChildren<FormProps>) => (
  <>
    <Heading above={<a href={recordHref(name, "history")}>{name}</a>} title={title} lead={lead} />
    <Card>
      <form class="stack padded" method="post" action={action}>
        <ErrorNotice error={error} />
        <Field label="Reason" hint={hint}>
          <input name="reason" value={values?.reason} maxlength={REASON_CHARS} autocomplete="off" required autofocus />
        </Field>
        <div class="actions">
          <button type="submit" class={isDangerous ? "primary danger" : "primary"}>
            {button}
          </button>
          <a class="button" href={recordHref(name, "history")}>
            Cancel
          </a>
        </div>
      </form>
    </Card>
    {children}
  </>
);

const FOR_THE_LOG = "It is kept in the audit log.";

function done(c: PageContext, what: string, { name, version, restores }: Standing): Response {
  const live = version
    ? `Version ${version}${restores ? `, which restores ${restores},` : ""} is live.`
    : "No version is live.";
  return confirm(c, recordHref(name, "history"), {
    message: `${what} ${live} Active sessions follow within 30 seconds.`,
  });
}

async function rollbackPage(c: PageContext, name: string, chosen: number | undefined, draft?: Draft) {
  const { records, history, snapshots } = c.env.store;
  history.assertKnown(name);
  const live = records.find(name);
  const to = chosen ?? history.lastGood(name, live)?.version;
  if (!to) throw new SluiceError("conflict", `"${name}" has no earlier version to go back to. Revoke it instead.`);
  const restored = await snapshots.files(history.get(name, to).snapshot);
  const changes = changesBetween(live ? await snapshots.files(live.snapshot) : [], restored);
  const title = `Roll back to version ${to}`;
  return c.render(
    <ReasonPage
      {...draft}
      name={name}
      title={title}
      lead={`Its content is published again as version ${history.latest(name) + 1}. Below is what changes for agents.`}
      action={recordHref(name, "rollback", { to })}
      button="Roll back"
      hint={FOR_THE_LOG}
    >
      <Diff changes={changes} hrefOf={(path) => recordHref(name, "files", { version: to, path, source: 1 })} />
    </ReasonPage>,
    { title },
  );
}

const subjectOf = (name: string, version?: number) => (version ? `version ${version} of ${name}` : name);

const REVOKING = {
  revoke: {
    button: "Revoke",
    isDangerous: true,
    hint: "Sessions that already hold it are told this, and anyone with a token can read it.",
    ofName: "No version is served, offered or loaded any more, from caches either, and the name cannot be published.",
    ofVersion: "Its content is no longer served, under any name. If it is live, the last good version takes its place.",
  },
  unrevoke: {
    button: "Unrevoke",
    isDangerous: false,
    hint: FOR_THE_LOG,
    ofName: "Its last good version goes live again, unless the record was removed.",
    ofVersion: "Its content can be served again, and goes live if it is the last good version.",
  },
};

export const governance = new Hono<ApiEnv>().basePath("/records/:name");

const admin = requireRole("admin");
const target = query(z.object({ to: z.optional(Ordinal), version: z.optional(Ordinal) }));

governance.get("/rollback", admin, target, (c) => rollbackPage(c, c.req.param("name"), c.req.valid("query").to));

governance.post("/rollback", admin, target, (c) => {
  const { name } = c.req.param();
  const { to } = c.req.valid("query");
  return submit(
    c,
    ({ reason }) => {
      const request = parse(RollbackRequest, { to, reason });
      return done(c, `Rolled back ${name}.`, c.env.store.governor.rollback(name, request, c.get("caller").name));
    },
    (draft) => rollbackPage(c, name, to, draft),
  );
});

for (const verb of ["revoke", "unrevoke"] as const) {
  const { ofName, ofVersion, ...form } = REVOKING[verb];
  const page = (c: PageContext, name: string, version: number | undefined, draft?: Draft) => {
    c.env.store.history.get(name, version ?? 1);
    const title = `${form.button} ${subjectOf(name, version)}`;
    const action = recordHref(name, verb, { version });
    return c.render(
      <ReasonPage {...form} {...draft} name={name} title={title} lead={version ? ofVersion : ofName} action={action} />,
      { title },
    );
  };

  governance.get(`/${verb}`, admin, target, (c) => page(c, c.req.param("name"), c.req.valid("query").version));

  governance.post(`/${verb}`, admin, target, (c) => {
    const { name } = c.req.param();
    const { version } = c.req.valid("query");
    return submit(
      c,
      ({ reason }) => {
        const standing = c.env.store.governor[verb](
          name,
          parse(RevokeRequest, { version, reason }),
          c.get("caller").name,
        );
        return done(c, `${form.button}d ${subjectOf(name, version)}.`, standing);
      },
      (draft) => page(c, name, version, draft),
    );
  });
}
