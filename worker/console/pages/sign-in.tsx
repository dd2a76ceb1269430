import { type Context, Hono } from "hono";
import { ERROR_STATUS, SluiceError } from "../../../shared/errors.ts";
import { problemOf } from "../../http/errors.ts";
import type { ApiEnv } from "../../http/router.ts";
import { type Configured, Provider } from "../../sign-in/provider.ts";
import { newSessionId } from "../../store/sessions.ts";
import { attemptOf, endAttempt } from "../http/attempt.ts";
import { clearSessionCookie, sessionIdOf, setSessionCookie } from "../http/cookie.ts";
import { submit } from "../http/input.ts";
import { href, landingOf } from "../paths.ts";
import { Field } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";
import { finishForMachine } from "./machine-sign-in.tsx";

interface Props {
  provider: Configured;
  next?: string;
  error?: string;
}

function SignInPage({ provider, next, error }: Props) {
  const isOffered = provider instanceof Provider;
  return (
    <>
      <Card>
        <form class="stack padded" method="post" action={href(["sign-in"])}>
          <h1>Sign in</h1>
          <p class="quiet">See what your team's coding agents are told, and change it safely.</p>
          <ErrorNotice error={error ?? (isOffered ? undefined : provider?.message)} />
          {isOffered && (
            // A link, since the policy lets no form lead to another site.
            <a class="button primary" href={href(["sign-in", "start"], { next: next && landingOf(next) })} autofocus>
              Sign in with your company account
            </a>
          )}
          <input type="hidden" name="next" value={landingOf(next)} />
          <Field label={isOffered ? "Or use a token" : "Token"}>
            <input type="password" name="token" autocomplete="current-password" required autofocus={!isOffered} />
          </Field>
          <button type="submit" class={isOffered ? undefined : "primary"}>
            {isOffered ? "Sign in with the token" : "Sign in"}
          </button>
        </form>
      </Card>
      {!isOffered && (
        <p class="quiet">
          Ask an admin for a token. The first admin's is the Worker's <code>SLUICE_ADMIN_TOKEN</code> secret.
        </p>
      )}
    </>
  );
}

export const showSignIn = (c: Context, props: Props) => c.render(<SignInPage {...props} />, { title: "Sign in" });

/** The page again, with why signing in did not work. */
export function showRefusal(c: Context, error: unknown, props: Props) {
  const { code, message } = problemOf(error);
  c.status(ERROR_STATUS[code]);
  return showSignIn(c, { ...props, error: message });
}

function endSession(c: Context<ApiEnv>): void {
  const id = sessionIdOf(c);
  if (!id) return;
  c.env.gate.sessions.close(id);
  c.env.gate.signIns.close(id);
}

function enter(c: Context<ApiEnv>, id: string, next?: string): Response {
  endSession(c);
  setSessionCookie(c, id);
  return c.redirect(landingOf(next), 303);
}

/** The routes that need no session. The outer Worker shows the form, and sends the browser to the provider. */
export const signIn = new Hono<ApiEnv>();

signIn.post("/sign-in", (c) =>
  submit(
    c,
    async ({ token = "", next }) => {
      // Throws if its holder has to sign in first.
      await c.env.gate.withToken(token.trim());
      return enter(c, c.env.gate.sessions.open(token.trim()), next);
    },
    ({ values, error }) => showSignIn(c, { provider: c.env.gate.signIns.provider, next: values?.next, error }),
  ),
);

signIn.get("/sign-in/callback", async (c) => {
  const { signIns } = c.env.gate;
  const { code, next, ...attempt } = attemptOf(c);
  endAttempt(c);
  const admit = () => signIns.admit(attempt, new URL(c.req.url));
  if (code) return finishForMachine(c, code, admit);
  try {
    const id = newSessionId();
    signIns.open(id, await admit());
    return enter(c, id, next);
  } catch (error) {
    if (!(error instanceof SluiceError)) throw error;
    return showRefusal(c, error, { provider: signIns.provider, next });
  }
});

signIn.post("/sign-out", (c) => {
  endSession(c);
  clearSessionCookie(c);
  return c.redirect(href(["sign-in"]), 303);
});
