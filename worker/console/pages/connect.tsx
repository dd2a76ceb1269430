import { Hono } from "hono";
import type { Child, PropsWithChildren } from "hono/jsx";
import { AGENT_TITLES } from "../../../shared/agents.ts";
import type { ApiEnv } from "../../http/router.ts";
import { href } from "../paths.ts";
import { Card, Heading } from "../ui/page.tsx";
import { Command } from "../ui/values.tsx";

const Way = ({ title, about, children }: PropsWithChildren<{ title: string; about: Child }>) => (
  <section class="way">
    <div>
      <h3>{title}</h3>
      <p class="quiet">{about}</p>
    </div>
    <div class="stack">{children}</div>
  </section>
);

const Setup = ({ url }: { url: string }) => (
  <Card title="Set up a machine">
    <Way
      title="1. Install"
      about="Sluice is on no public registry. Run this in a checkout of it, with Node 22.19 or later."
    >
      <Command>npm ci --omit=dev && npm link</Command>
    </Way>
    <Way
      title="2. Join"
      about="It signs you in or asks for your token, sets up each agent that you have, and checks that it works. Their configuration is kept."
    >
      <Command>{`sluice join ${url}`}</Command>
    </Way>
    <Way title="Or one agent at a time" about="Log in, then name the agent.">
      <Command>{`sluice login ${url}`}</Command>
      <div class="pair">
        {Object.entries(AGENT_TITLES).map(([agent, title]) => (
          <Command label={title}>{`sluice setup ${agent}`}</Command>
        ))}
      </div>
    </Way>
  </Card>
);

const OtherWays = ({ url, view }: { url: string; view: string }) => (
  <Card title="Other ways in">
    <Way title="Files in a repository" about="For any agent that reads a skills folder. A lockfile pins each version.">
      <Command label="Copy a View's skills">{`sluice pull --view ${view}`}</Command>
      <Command label="Restore exactly what is locked">sluice pull --frozen</Command>
    </Way>
    <Way title="MCP" about="Search and read tools, with nothing to install. Put your token in SLUICE_TOKEN first.">
      <Command label="Claude Code">
        {`claude mcp add -s user --transport http sluice ${url}/v1/mcp --header "Authorization: Bearer $SLUICE_TOKEN"`}
      </Command>
      <Command label="Codex">{`codex mcp add sluice --url ${url}/v1/mcp --bearer-token-env-var SLUICE_TOKEN`}</Command>
      <Command label="Any other client, with the header Authorization: Bearer TOKEN">{`${url}/v1/mcp`}</Command>
    </Way>
    <Way
      title="A shared link"
      about={
        <>
          Read-only, and needs no token. An admin makes one on the page of a <a href={href(["views"])}>View</a>.
        </>
      }
    >
      <Command>{`DO_NOT_TRACK=1 npx skills add ${url}/shared/KEY`}</Command>
    </Way>
  </Card>
);

export const connect = new Hono<ApiEnv>();

connect.get("/connect", (c) => {
  const { origin } = new URL(c.req.url);
  const view = c.var.store.views.list().find(({ isDefault }) => isDefault)?.name ?? "NAME";
  return c.render(
    <>
      <Heading title="Connect" lead="Give your coding agent this catalog." />
      <Setup url={origin} />
      <OtherWays url={origin} view={view} />
    </>,
    { title: "Connect" },
  );
});
