import { type Context, Hono } from "hono";
import type { Bindings } from "../bindings.ts";
import { providerOf, required } from "../sign-in/provider.ts";
import { assets } from "./assets/index.ts";
import { attemptOf, startAttempt } from "./http/attempt.ts";
import { sessionIdOf, toSignIn } from "./http/cookie.ts";
import { errorPage } from "./http/errors.tsx";
import { consoleHeaders } from "./http/headers.ts";
import { showCodeForm, showDone } from "./pages/machine-sign-in.tsx";
import { showRefusal, showSignIn } from "./pages/sign-in.tsx";
import { BASE, landingOf } from "./paths.ts";
import { documentRenderer } from "./ui/document.tsx";

/** The longest address of a page that is sure to fit in a cookie, once escaped. */
const NEXT_LENGTH = 700;

type EdgeEnv = { Bindings: Bindings };

const ENDINGS = new Map<string | undefined, string>([
  ["1", "Your session has ended. Sign in again."],
  ["form", "Nothing was changed, because your session had ended. Sign in, and send the form again."],
]);

/** The console's part of the outer Worker. It answers all that it can without waking the Durable Object. */
export function consoleEdge(catalogOf: (c: Context<EdgeEnv>) => DurableObjectStub) {
  const edge = new Hono<EdgeEnv>().basePath(BASE);
  const forward = async (c: Context<EdgeEnv>) => {
    const response = await catalogOf(c).fetch(c.req.raw);
    // A copy, since the headers of a fetched response cannot be added to.
    return new Response(response.body, response);
  };

  edge.use(consoleHeaders, documentRenderer);
  edge.route("/assets", assets);
  edge.get("/sign-in", (c) => {
    const error = ENDINGS.get(c.req.query("ended"));
    return showSignIn(c, { provider: providerOf(c.env), next: c.req.query("next"), error });
  });
  edge.post("/sign-in", forward);
  edge.get("/sign-in/start", async (c) => {
    const [provider, next] = [providerOf(c.env), landingOf(c.req.query("next"))];
    try {
      return c.redirect(
        await startAttempt(c, required(provider), { next: next.length > NEXT_LENGTH ? BASE : next }),
        303,
      );
    } catch (error) {
      return showRefusal(c, error, { provider, next });
    }
  });
  edge.get("/sign-in/callback", (c) => {
    try {
      attemptOf(c);
    } catch (error) {
      return showRefusal(c, error, { provider: providerOf(c.env) });
    }
    return forward(c);
  });
  edge.on(["GET", "POST"], "/sign-in/machine", (c) => {
    required(providerOf(c.env));
    return c.req.method === "POST" || c.req.query("code") ? forward(c) : showCodeForm(c);
  });
  edge.get("/sign-in/done", showDone);
  edge.all("*", (c) => (sessionIdOf(c) ? forward(c) : toSignIn(c)));
  edge.onError(errorPage);
  return edge;
}
