import { Hono } from "hono";
import type { ApiEnv } from "../../http/router.ts";
import { clearSessionCookie, sessionIdOf, setSessionCookie } from "../http/cookie.ts";
import { submit } from "../http/input.ts";
import { href, landingOf } from "../paths.ts";
import { Field } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";

export const SignInPage = ({ next, error }: { next?: string; error?: string }) => (
  <>
    <Card>
      <form class="stack padded" method="post" action={href(["sign-in"])}>
        <h1>Sign in</h1>
        <p class="quiet">See what your team's coding agents are told, and change it safely.</p>
        <ErrorNotice error={error} />
        <input type="hidden" name="next" value={landingOf(next)} />
        <Field label="Token">
          <input type="password" name="token" autocomplete="current-password" required autofocus />
        </Field>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </Card>
    <p class="quiet">
      Ask an admin for a token. The first admin's is the Worker's <code>SLUICE_ADMIN_TOKEN</code> secret.
    </p>
  </>
);

/** The routes that need no session. The outer Worker shows the form. */
export const signIn = new Hono<ApiEnv>();

signIn.post("/sign-in", (c) =>
  submit(
    c,
    ({ token = "", next }) => {
      const { sessions } = c.env.gate;
      const earlier = sessionIdOf(c);
      setSessionCookie(c, sessions.open(token.trim()));
      if (earlier) sessions.close(earlier);
      return c.redirect(landingOf(next), 303);
    },
    ({ values, error }) => c.render(<SignInPage next={values?.next} error={error} />, { title: "Sign in" }),
  ),
);

signIn.post("/sign-out", (c) => {
  c.env.gate.sessions.close(sessionIdOf(c) ?? "");
  clearSessionCookie(c);
  return c.redirect(href(["sign-in"]), 303);
});
