import { type Context, Hono } from "hono";
import type { Bindings } from "../bindings.ts";
import { assets } from "./assets/index.ts";
import { sessionIdOf, toSignIn } from "./http/cookie.ts";
import { errorPage } from "./http/errors.tsx";
import { consoleHeaders } from "./http/headers.ts";
import { SignInPage } from "./pages/sign-in.tsx";
import { BASE } from "./paths.ts";
import { documentRenderer } from "./ui/document.tsx";

type EdgeEnv = { Bindings: Bindings };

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
    const error = c.req.query("ended") && "Your session has ended. Sign in again.";
    return c.render(<SignInPage next={c.req.query("next")} error={error} />, { title: "Sign in" });
  });
  edge.post("/sign-in", forward);
  edge.all("*", (c) => (sessionIdOf(c) ? forward(c) : toSignIn(c)));
  edge.onError(errorPage);
  return edge;
}
