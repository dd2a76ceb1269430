// The repositories that a record is limited to, or required in.
import { Hono } from "hono";
import { useRequestContext } from "hono/jsx-renderer";
import { describeScope, ScopeRequest } from "../../../shared/api/scopes.ts";
import { can } from "../../access/can.ts";
import { allow } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { type Draft, listOf, parse, submit } from "../http/input.ts";
import { confirm, maintains, type PageContext } from "../http/session.ts";
import { recordHref } from "../paths.ts";
import { Field } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card, Facts, Heading } from "../ui/page.tsx";

const mayRequire = ({ var: { store } }: PageContext, name: string): boolean =>
  can(store.principal, "require", store.ownerships.of(name));

/** For a record's page. */
export function Repositories({ name }: { name: string }) {
  const c = useRequestContext<ApiEnv>();
  const { onlyIn, requiredIn } = c.var.store.scopes.of(name);
  return (
    <Facts
      facts={{
        Repositories: (
          <>
            {onlyIn.join(", ") || "All"} {maintains(c, name) && <a href={recordHref(name, "repositories")}>Change…</a>}
          </>
        ),
        "Required in": requiredIn.join(", ") || undefined,
      }}
    />
  );
}

function formPage(c: PageContext, name: string, { values, error }: Draft = {}) {
  const { onlyIn, requiredIn } = c.var.store.scopes.of(name);
  const isLocked = !mayRequire(c, name);
  const title = `Repositories of ${name}`;
  return c.render(
    <>
      <Heading
        above={<a href={recordHref(name)}>{name}</a>}
        title={title}
        lead="One a line: acme/api, github.com/acme/api, acme/* or a clone URL. Any remote of a checkout counts."
      />
      <Card>
        <form class="stack padded" method="post" action={recordHref(name, "repositories")}>
          <ErrorNotice error={error} />
          <Field label="Only in" hint="Elsewhere it is not offered, found or loaded. Leave it empty for everywhere.">
            <textarea name="onlyIn" rows={4}>
              {values ? values.onlyIn : onlyIn.join("\n")}
            </textarea>
          </Field>
          <Field
            label="Required in"
            hint={
              isLocked ? "Only an admin can require a public record." : "Every conversation there gets its whole text."
            }
          >
            <textarea name="requiredIn" rows={4} disabled={isLocked}>
              {values && !isLocked ? values.requiredIn : requiredIn.join("\n")}
            </textarea>
          </Field>
          <div class="actions">
            <button type="submit" class="primary">
              Save
            </button>
          </div>
        </form>
      </Card>
    </>,
    { title },
  );
}

export const repositories = new Hono<ApiEnv>();

repositories.on(["GET", "POST"], "/records/:name/repositories", allow("maintain"), (c) => {
  const name = c.req.param("name");
  const { governance, history } = c.var.store;
  governance.authorize(name);
  history.assertKnown(name);
  if (c.req.method !== "POST") return formPage(c, name);
  return submit(
    c,
    (values) => {
      const requiredIn = mayRequire(c, name) || values.requiredIn ? listOf(values.requiredIn) : undefined;
      const scope = governance.setScope(name, parse(ScopeRequest, { onlyIn: listOf(values.onlyIn), requiredIn }));
      return confirm(c, recordHref(name), { message: `${name} is ${describeScope(scope)}.` });
    },
    (draft) => formPage(c, name, draft),
  );
});
