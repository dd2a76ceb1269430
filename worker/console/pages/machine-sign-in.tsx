// Where a person confirms a `sluice login`.
import { type Context, Hono } from "hono";
import { SluiceError } from "../../../shared/errors.ts";
import { plural } from "../../../shared/text.ts";
import { addressOf } from "../../http/auth.ts";
import type { ApiEnv } from "../../http/router.ts";
import { required } from "../../sign-in/provider.ts";
import type { Waiting } from "../../store/machine-requests.ts";
import type { Admission } from "../../store/sign-ins.ts";
import { startAttempt } from "../http/attempt.ts";
import { submit } from "../http/input.ts";
import { href } from "../paths.ts";
import { Field } from "../ui/form.tsx";
import { ErrorNotice, Notice } from "../ui/notice.tsx";
import { Card, Facts } from "../ui/page.tsx";

const HERE = href(["sign-in", "machine"]);
const title = "Sign in a machine";

export const showCodeForm = (c: Context, error?: string) =>
  c.render(
    <Card>
      <form class="stack padded" method="post" action={HERE}>
        <h1>{title}</h1>
        <p class="quiet">
          Type the code that <code>sluice login</code> shows in your own terminal. Never enter one that somebody sent
          you.
        </p>
        <ErrorNotice error={error} />
        <Field label="Code">
          <input type="text" name="code" autocomplete="off" autocapitalize="characters" required autofocus />
        </Field>
        <button type="submit" class="primary">
          Continue
        </button>
      </form>
    </Card>,
    { title },
  );

function showRequest(c: Context, { code, machine, port, address, askedAt }: Waiting) {
  const minutes = Math.floor((Date.now() - askedAt) / 60_000);
  const isNear = address === addressOf(c);
  const facts = {
    "Calls itself": machine,
    Address: isNear ? `${address}, as this browser` : address,
    Asked: minutes > 0 ? `${plural(minutes, "minute")} ago` : "Just now",
    Code: <code>{code}</code>,
  };
  return c.render(
    <Card>
      <form class="stack padded" method="post" action={HERE}>
        <h1>Is this your machine?</h1>
        <p>
          It will act as you: read your teams' private skills, and change all that you can. Approve only if you have
          just run <code>sluice login</code> or <code>sluice join</code> on it yourself.
        </p>
        {!isNear && !port && (
          <Notice tone="bad">
            It is on another network than this browser. If somebody gave you the code, deny it.
          </Notice>
        )}
        <Facts facts={facts} />
        <input type="hidden" name="code" value={code} />
        <div class="actions">
          <button type="submit" name="answer" value="deny">
            Deny
          </button>
          <button type="submit" name="answer" value="approve" class="primary">
            Approve and sign in
          </button>
        </div>
      </form>
    </Card>,
    { title },
  );
}

const showOutcome = (c: Context, heading: string, text: string, link?: string) =>
  c.render(
    <Card>
      <div class="stack padded">
        <h1>{heading}</h1>
        <p class="quiet">{link ? <a href={link}>{text}</a> : text}</p>
      </div>
    </Card>,
    { title: heading },
  );

export const showDone = (c: Context) => showOutcome(c, "Approved", "Close this tab, and go back to your terminal.");

/** Not a redirect: `form-action`, ours or the provider's, also holds for each redirect that follows a form. */
function leaveFor(c: Context, url: string) {
  c.header("Refresh", `0; url=${url}`);
  return showOutcome(c, "One moment", "Continue", url);
}

/** The machine is told of a refusal too, so that it stops waiting. */
export async function finishForMachine(c: Context<ApiEnv>, code: string, admit: () => Promise<Admission>) {
  const { machines } = c.env.gate;
  try {
    const loopback = machines.approve(code, await admit());
    return loopback ? leaveFor(c, loopback) : c.redirect(href(["sign-in", "done"]), 303);
  } catch (error) {
    if (error instanceof SluiceError) machines.refuse(code, error.message);
    throw error;
  }
}

export const machineSignIn = new Hono<ApiEnv>();

// A link can be sent to anyone. So it serves only where the outcome goes to the browser's own machine, and any other code is typed.
machineSignIn.get("/sign-in/machine", (c) => {
  const request = c.env.gate.machines.waiting(c.req.query("code") ?? "");
  return request.port ? showRequest(c, request) : showCodeForm(c);
});

machineSignIn.post("/sign-in/machine", (c) =>
  submit(
    c,
    async ({ code = "", answer }) => {
      const { machines, signIns } = c.env.gate;
      const request = machines.waiting(code);
      if (!answer) return showRequest(c, request);
      if (answer === "approve")
        return leaveFor(c, await startAttempt(c, required(signIns.provider), { code: request.code }));
      machines.refuse(code, "The sign-in was denied in the browser.");
      return showOutcome(c, "Denied", "That machine was not signed in.");
    },
    ({ error }) => showCodeForm(c, error),
  ),
);
