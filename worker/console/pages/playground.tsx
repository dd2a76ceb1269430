import { Hono } from "hono";
import { DecisionRequest } from "../../../shared/api/decisions.ts";
import type { Candidate } from "../../../shared/deciding/model.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { DEFAULT_THRESHOLD } from "../../../shared/selection/judge.ts";
import { type Picked, pickOf } from "../../../shared/selection/picks.ts";
import { DEFAULT_LIMIT } from "../../../shared/selection/select.ts";
import { plural } from "../../../shared/text.ts";
import type { ApiEnv } from "../../http/router.ts";
import { decide } from "../../store/decide.ts";
import { type Draft, parse, submit } from "../http/input.ts";
import type { PageContext } from "../http/session.ts";
import { href } from "../paths.ts";
import { idsOf, scopeOf } from "../search.ts";
import { Score } from "../ui/charts.tsx";
import { Checkbox, type Choices, Field, Select } from "../ui/form.tsx";
import { ErrorNotice, Message, Notice } from "../ui/notice.tsx";
import { Card, Empty, Heading } from "../ui/page.tsx";
import { Summary } from "../ui/record-list.tsx";
import { RecordLink } from "../ui/values.tsx";

const NEAR_MISSES = 6;

interface Trial {
  picks: Picked<Candidate>[];
  misses: Picked<Candidate>[];
  modelFailure?: string;
}

async function tryPrompt(c: PageContext, { task = "", view, useModel }: Draft["values"] = {}): Promise<Trial> {
  const { store } = c.env;
  const request = parse(DecisionRequest, { task, useModel: Boolean(useModel) });
  const among = { ids: idsOf(scopeOf(store, { view })) };
  const { picks, failure: modelFailure } = await decide(store, request, c.get("caller").name, among);

  const causeOf = (score: number) => {
    if (picks.length === request.limit) return `past the limit of ${request.limit}`;
    if (request.useModel && store.modelCalls.isChosen && !modelFailure) return "the model passed it over";
    return score < request.threshold ? `under the threshold of ${request.threshold}` : "too far behind the best";
  };
  const picked = new Set(picks.map(({ item }) => item.name));
  const misses = (await store.index.rank(task, picks.length + NEAR_MISSES, among))
    .filter(({ item, score }) => score > 0 && !picked.has(item.name))
    .slice(0, NEAR_MISSES)
    .map(pickOf)
    .map((miss) => ({ ...miss, why: `${miss.why}; ${causeOf(miss.score)}` }));
  return { picks, misses, modelFailure };
}

const Picks = ({ picks, areMisses }: { picks: Trial["picks"]; areMisses?: boolean }) => (
  <ol class={areMisses ? "rows misses" : "rows"}>
    {picks.map(({ item, score, why }) => (
      <li>
        <div>
          <div class="line">
            <RecordLink name={item.name} />
            <span class="why">{why}</span>
          </div>
          <Summary text={item.description} />
        </div>
        <Score value={score} />
      </li>
    ))}
  </ol>
);

const Outcome = ({ picks, misses, modelFailure }: Trial) => (
  <>
    {modelFailure && (
      <Notice tone="warn">
        The ranker decided in the model's place: <Message text={modelFailure} />
      </Notice>
    )}
    <Card title={plural(picks.length, "pick")}>
      {picks.length === 0 && (
        <Empty title="Nothing is picked">
          If a skill should be, put the prompt's words in its description, or list the prompt under its{" "}
          <code>examples</code>.
        </Empty>
      )}
      <Picks picks={picks} />
    </Card>
    {misses.length > 0 && (
      <Card title="Near misses">
        <Picks picks={misses} areMisses />
      </Card>
    )}
  </>
);

const Introduction = () => (
  <Card>
    <Empty title="Try a prompt">
      Up to {DEFAULT_LIMIT} skills that score {DEFAULT_THRESHOLD} or more are picked. A developer's own skills and
      settings can change that, and an agent with only a few skills is offered them all.
    </Empty>
  </Card>
);

function playgroundPage(c: PageContext, { values, error }: Draft, trial?: Trial) {
  const { views, modelCalls } = c.env.store;
  const choices: Choices = views
    .list()
    .map(({ name, isDefault }) => [name, `View: ${name}${isDefault ? " (default)" : ""}`]);
  return c.render(
    <>
      <Heading
        title="Playground"
        lead="See which skills a prompt would be offered, and why. The prompt is not stored or counted."
      />
      <Card>
        <form class="stack padded" method="post" action={href(["playground"])}>
          <ErrorNotice error={error} />
          <Field label="Prompt">
            <textarea
              name="task"
              rows={3}
              maxlength={LIMITS.taskChars}
              placeholder="This test fails one run in five on CI"
              required
              autofocus
              data-submits
            >
              {values?.task}
            </textarea>
          </Field>
          <div class="actions">
            <button type="submit" class="primary" title="Ctrl+Enter">
              Show picks
            </button>
            <Select name="view" label="View" value={values?.view} choices={[["", "The whole catalog"], ...choices]} />
            {modelCalls.isChosen && (
              <Checkbox name="useModel" checked={Boolean(values?.useModel)}>
                Send it to the team's decision model
              </Checkbox>
            )}
          </div>
        </form>
      </Card>
      {trial ? <Outcome {...trial} /> : <Introduction />}
    </>,
    { title: "Playground" },
  );
}

export const playground = new Hono<ApiEnv>().basePath("/playground");

playground.get("/", (c) => {
  const view = c.req.query("view") ?? c.env.store.views.list().find(({ isDefault }) => isDefault)?.name;
  return playgroundPage(c, { values: { view, useModel: "on" } });
});

// A POST that changes nothing, so that the prompt stays out of URLs, logs and the browser's history.
playground.post("/", (c) =>
  submit(
    c,
    async (values) => playgroundPage(c, { values }, await tryPrompt(c, values)),
    (draft) => playgroundPage(c, draft),
  ),
);
