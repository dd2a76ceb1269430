import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { trimTrailingSlash } from "hono/trailing-slash";
import { SluiceError } from "../../shared/errors.ts";
import { formatBytes, MiB } from "../../shared/limits.ts";
import type { ApiEnv } from "../http/router.ts";
import { errorPage } from "./http/errors.tsx";
import { guardForms } from "./http/forms.ts";
import { foldNameInPath } from "./http/names.ts";
import { requireSession } from "./http/session.ts";
import { audit } from "./pages/audit.tsx";
import { catalog } from "./pages/catalog.tsx";
import { connect } from "./pages/connect.tsx";
import { feedback } from "./pages/feedback.tsx";
import { health } from "./pages/health.tsx";
import { machineSignIn } from "./pages/machine-sign-in.tsx";
import { machines } from "./pages/machines.tsx";
import { people } from "./pages/people/people.tsx";
import { playground } from "./pages/playground.tsx";
import { content } from "./pages/record/content.tsx";
import { governance } from "./pages/record/governance.tsx";
import { history } from "./pages/record/history.tsx";
import { owner } from "./pages/record/owner.tsx";
import { repositories } from "./pages/repositories.tsx";
import { queue } from "./pages/reviews/queue.tsx";
import { submission } from "./pages/reviews/submission.tsx";
import { savings } from "./pages/savings.tsx";
import { signIn } from "./pages/sign-in.tsx";
import { teams } from "./pages/teams.tsx";
import { tokens } from "./pages/tokens.tsx";
import { usage } from "./pages/usage.tsx";
import { shares } from "./pages/views/shares.tsx";
import { views } from "./pages/views/views.tsx";
import { withdrawn } from "./pages/withdrawn.tsx";
import { BASE } from "./paths.ts";
import { documentRenderer } from "./ui/document.tsx";
import { shellRenderer } from "./ui/shell.tsx";

/** Holds the playground's longest prompt, percent-encoded. */
const FORM_BYTES = 1 * MiB;

const limitForms = bodyLimit({
  maxSize: FORM_BYTES,
  onError() {
    throw new SluiceError("too_large", `The form is over the limit of ${formatBytes(FORM_BYTES)}. Shorten it.`);
  },
});

/** The pages that need the catalog. They run inside the Durable Object, behind `consoleEdge`. */
export const consoleApp = new Hono<ApiEnv>().basePath(BASE);

consoleApp.use(documentRenderer, trimTrailingSlash(), csrf(), limitForms);
consoleApp.route("/", signIn);
consoleApp.route("/", machineSignIn);

consoleApp.use(requireSession, shellRenderer, guardForms);
for (const section of ["records", "views", "teams"]) consoleApp.use(`/${section}/:name/*`, foldNameInPath);
const routers = [
  catalog,
  withdrawn,
  content,
  history,
  governance,
  repositories,
  owner,
  queue,
  submission,
  playground,
  usage,
  health,
  savings,
  machines,
  feedback,
  views,
  shares,
  teams,
  people,
  tokens,
  audit,
  connect,
];
for (const router of routers) consoleApp.route("/", router);

consoleApp.all("*", () => {
  throw new SluiceError("not_found", "The console has no such page.");
});
consoleApp.onError(errorPage);
