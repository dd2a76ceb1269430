// What every form of the console gets, with no code of its own. A page's forms carry the place in the audit log at
// which it was drawn, and that tells a form that is repeated or stale.
import type { MiddlewareHandler } from "hono";
import { sha256 } from "../../../shared/digest.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { problemOf } from "../../http/errors.ts";
import type { ApiEnv } from "../../http/router.ts";
import type { Flash } from "../../store/sessions.ts";
import { senderOf } from "../paths.ts";
import { changesSince } from "./conflicts.ts";
import { sessionIdOf } from "./cookie.ts";
import { readForm } from "./input.ts";
import { confirm, type PageContext, takeFlash } from "./session.ts";
import { SEEN, stampForms } from "./stamp.ts";

/** Long enough for a double click on a slow line. After that, a form that had an effect is stale. */
const REPEAT_MS = 30_000;

/** Nothing for a form that was refused, which may be tried again. */
type Answer = { location: string; flash: Flash } | undefined;

/** In memory, like the secrets that they may hold. */
const answers = new Map<string, { answer: Promise<Answer>; until: number }>();

async function once(c: PageContext, key: string, act: () => Promise<void>): Promise<void> {
  for (const [old, { until }] of answers) if (until < Date.now()) answers.delete(old);
  const first = await answers.get(key)?.answer;
  if (first) {
    c.res = confirm(c, first.location, first.flash);
    return;
  }
  const { promise: answer, resolve } = Promise.withResolvers<Answer>();
  answers.set(key, { answer, until: Date.now() + REPEAT_MS });
  try {
    await act();
    const location = c.res.headers.get("Location");
    const flash = (location && takeFlash(c)) || {};
    if (location) c.res = confirm(c, location, flash);
    if (location && !flash.draft) resolve({ location, flash });
  } finally {
    resolve(undefined);
  }
}

export const guardForms: MiddlewareHandler<ApiEnv> = async (c, next) => {
  // Before the page is drawn, so that a change which it may have missed counts as unseen.
  const head = c.var.store.audit.head();
  const { [SEEN]: seen, ...values } = c.req.method === "POST" ? await readForm(c) : {};
  const sendBack = (...failures: string[]) => {
    c.res = confirm(c, senderOf(c), { failures, draft: { path: new URL(c.req.url).pathname, values } });
  };

  if (seen === undefined) await next();
  else {
    await once(c, sha256(JSON.stringify([sessionIdOf(c), c.req.url, seen, values])), async () => {
      const conflict = changesSince(c, Number(seen));
      if (conflict) return sendBack(conflict);
      await next();
      if (c.error instanceof SluiceError) sendBack(problemOf(c.error).message);
    });
  }
  const { headers } = c.res;
  if (!headers.has("Location") && headers.get("Content-Type")?.startsWith("text/html")) c.res = stampForms(c, head);
};
