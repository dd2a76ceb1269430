import { Hono } from "hono";
import * as z from "zod";
import { DecisionRequest } from "../../../shared/api/decisions.ts";
import type { ApiEnv } from "../../http/router.ts";
import { type PromptResult, tryPrompt } from "../../playground/try-prompt.ts";
import { type Draft, parse, submit } from "../http/input.ts";
import type { PageContext } from "../http/session.ts";
import { href } from "../paths.ts";
import { Checkbox, type Choices, Field, Select } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { Card, Empty, Heading } from "../ui/page.tsx";
import { PromptReport } from "../ui/prompt-report.tsx";

/** No View may have this name. */
const ALL = "all";

const MAX_LIST_CHARS = 4000;

const prompts = z.string().default("");
const list = z
  .string()
  .max(MAX_LIST_CHARS)
  .default("")
  .transform((text) => text.match(/[^\s,]+/g) ?? []);
const Typed = z.object({
  task: prompts,
  earlier: prompts.transform((text) => text.split("\n").filter((line) => line.trim())),
  project: list,
  touched: list,
  repository: DecisionRequest.shape.repository,
});

const defaultView = (c: PageContext) => c.var.store.views.list().find(({ isDefault }) => isDefault)?.name;

const Introduction = () => (
  <Card>
    <Empty title="Try a prompt">
      It is read with the default settings, as if nothing had been offered yet: <code>$name</code>, keyword rules and
      Views all count. Only the team's catalog is here, and not the skills that come with Sluice or a developer's own.
    </Empty>
  </Card>
);

function playgroundPage(c: PageContext, { values, error }: Draft, result?: PromptResult) {
  const { views, modelCalls } = c.var.store;
  const choices: Choices = views
    .list()
    .map(({ name, isDefault }) => [name, `View: ${name}${isDefault ? " (default)" : ""}`]);
  return c.render(
    <>
      <Heading
        title="Playground"
        lead="See what an agent would be given for a prompt, and why. The prompt is not stored or counted."
      />
      <Card>
        <form class="stack padded" method="post" action={href(["playground"])} data-answers-in="answer">
          <Field label="Prompt">
            <textarea
              name="task"
              rows={3}
              placeholder="This test fails one run in five on CI"
              required
              autofocus
              data-submits
            >
              {values?.task}
            </textarea>
          </Field>
          <details open={Boolean(values?.earlier || values?.project || values?.touched || values?.repository)}>
            <summary>Earlier prompts and the project</summary>
            <div class="stack">
              <Field
                label="Earlier in the conversation"
                hint="One a line, oldest first. A short follow-up leans on them."
              >
                <textarea name="earlier" rows={2}>
                  {values?.earlier}
                </textarea>
              </Field>
              <Field label="Project" hint="Some of its files and dependencies.">
                <input
                  name="project"
                  value={values?.project}
                  maxlength={MAX_LIST_CHARS}
                  placeholder="main.go pgx redis"
                />
              </Field>
              <Field label="Repository" hint="Its clone URL. Without one, records that are limited are left out.">
                <input name="repository" value={values?.repository} placeholder="github.com/acme/api" />
              </Field>
              <Field label="Files touched" hint="What the agent has just read or changed.">
                <input
                  name="touched"
                  value={values?.touched}
                  maxlength={MAX_LIST_CHARS}
                  placeholder="db/0007_orders.sql"
                />
              </Field>
            </div>
          </details>
          <div class="actions">
            <button type="submit" class="primary" title="Ctrl+Enter">
              Try it
            </button>
            <Select name="view" label="View" value={values?.view} choices={[[ALL, "The whole catalog"], ...choices]} />
            {modelCalls.isChosen && (
              <Checkbox name="useModel" checked={Boolean(values?.useModel)}>
                Send it to the team's decision model
              </Checkbox>
            )}
          </div>
        </form>
      </Card>
      <div id="answer" class="stack" aria-live="polite">
        <ErrorNotice error={error} />
        {result ? <PromptReport {...result} /> : <Introduction />}
      </div>
    </>,
    { title: "Playground" },
  );
}

export const playground = new Hono<ApiEnv>().basePath("/playground");

playground.get("/", (c) => playgroundPage(c, { values: { view: c.req.query("view") ?? defaultView(c) } }));

// A POST that changes nothing, so that the prompt stays out of URLs, logs and the browser's history.
playground.post("/", (c) =>
  submit(
    c,
    async ({ view = defaultView(c), useModel, ...typed } = {}) => {
      const { task, ...situation } = parse(Typed, typed);
      const request = {
        ...situation,
        prompt: task,
        view: view === ALL ? undefined : view,
        useModel: Boolean(useModel),
      };
      return playgroundPage(c, { values: { ...typed, view, useModel } }, await tryPrompt(c.var.store, request));
    },
    (draft) => playgroundPage(c, draft),
  ),
);
