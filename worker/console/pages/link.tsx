import { Hono } from "hono";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import { sharedSkills } from "../../store/shared-skills.ts";
import { errorPage } from "../http/errors.tsx";
import { consoleHeaders } from "../http/headers.ts";
import { documentRenderer } from "../ui/document.tsx";
import { Card } from "../ui/page.tsx";
import { Command } from "../ui/values.tsx";

export const installLine = (link: URL): string => `DO_NOT_TRACK=1 npx skills add ${link}`;

/** What someone sees who opens a shared link in a browser. It needs no session. */
export const linkPage = new Hono<ApiEnv>();

linkPage.on("GET", ["/shared/:key", "/shared/:key/"], consoleHeaders, documentRenderer, (c) => {
  const key = c.req.param("key")!;
  const { store, view } = c.env.gate.withLink(key);
  return c.render(
    <Card>
      <div class="stack padded">
        <h1>{plural(sharedSkills(store, view).length, "shared skill")}</h1>
        <Command label="Install them from a terminal">{installLine(new URL(`/shared/${key}`, c.req.url))}</Command>
      </div>
    </Card>,
    { title: "Shared skills" },
  );
});

linkPage.onError(errorPage);
