// What the playground shows of a prompt.
import { inTiers } from "../../../shared/selection/picks.ts";
import { plural } from "../../../shared/text.ts";
import type { PromptResult } from "../../playground/try-prompt.ts";
import { reveal } from "../text/reveal.ts";
import { Score } from "./charts.tsx";
import { Message, Notice } from "./notice.tsx";
import { Card, Empty } from "./page.tsx";
import { Summary } from "./record-list.tsx";
import { Badge, RecordLink } from "./values.tsx";

const SKIPPED_RULES_NAMED = 10;

const Description = ({ name, description, why }: { name: string; description: string; why: string }) => (
  <div>
    <div class="line">
      <RecordLink name={name} />
      <span class="why">{reveal(why)}</span>
    </div>
    <Summary text={description} />
  </div>
);

const Loaded = ({ loaded }: Pick<PromptResult, "loaded">) => (
  <Card title={`${plural(loaded.length, "record")} loaded in full`}>
    <ol class="rows">
      {loaded.map(({ record, why }) => (
        <li data-loaded={record.name}>
          <Description {...record} why={why} />
          <Badge>version {record.version}</Badge>
        </li>
      ))}
    </ol>
  </Card>
);

const Failures = ({ failures }: Pick<PromptResult, "failures">) => (
  <Card title="Not loaded">
    <ol class="rows wrapping">
      {failures.map(({ query, reason, blocks }) => (
        <li data-failed={query}>
          <div>
            <span class="name">{reveal(query)}</span>
            <p class="caution">
              <Message text={reason} />
            </p>
          </div>
          {blocks && <Badge tone="bad">stops the prompt on Pi and OMP</Badge>}
        </li>
      ))}
    </ol>
  </Card>
);

const Scored = ({ picks, areMisses }: { picks: PromptResult["offers"]; areMisses?: boolean }) => (
  <ol class={areMisses ? "rows misses" : "rows"}>
    {picks.map(({ item, score, why, nameOnly }) => (
      <li {...(areMisses ? {} : { [nameOnly ? "data-named" : "data-offered"]: item.name })}>
        <Description {...item} why={why} />
        <Score value={score} />
      </li>
    ))}
  </ol>
);

function aboutSkipped(rules: PromptResult["skippedRules"]): string {
  const named = rules.slice(0, SKIPPED_RULES_NAMED).map(({ id, origin }) => `${id} in ${origin}`);
  return `${plural(rules.length, "rule")} could not be tried here, and may load more for an agent: ${named.join(", ")}. \
The Worker cannot run a pattern with a lookahead or a backreference, or a very costly one. Try \`sluice pick\`.`;
}

export function PromptReport({
  loaded,
  failures,
  warnings,
  skippedRules,
  offers,
  misses,
  leftOut,
  modelFailure,
}: PromptResult) {
  const notices = [
    ...(modelFailure ? [`The ranker decided in the model's place: ${modelFailure}`] : []),
    ...(skippedRules.length > 0 ? [aboutSkipped(skippedRules)] : []),
    ...new Set(warnings),
  ];
  const { full = [], named = [] } = inTiers(offers);
  return (
    <>
      {notices.map((text) => (
        <Notice tone="warn">
          <Message text={text} />
        </Notice>
      ))}
      {loaded.length > 0 && <Loaded loaded={loaded} />}
      {failures.length > 0 && <Failures failures={failures} />}
      <Card title={`${plural(full.length, "skill")} offered`}>
        {full.length === 0 && (
          <Empty title={named.length > 0 ? "Nothing is likely enough for a full offer" : "Nothing is offered"}>
            If a skill should be, put the prompt's words in its description, or list the prompt under its{" "}
            <code>examples</code>.
          </Empty>
        )}
        <Scored picks={full} />
      </Card>
      {named.length > 0 && (
        <Card title={`${plural(named.length, "skill")} offered by name only`}>
          <Scored picks={named} />
        </Card>
      )}
      {leftOut.length > 0 && (
        <Card title="Left out">
          <ol class="rows">
            {leftOut.map((one) => (
              <li>
                <Description {...one} />
              </li>
            ))}
          </ol>
        </Card>
      )}
      {misses.length > 0 && (
        <Card title="Near misses">
          <Scored picks={misses} areMisses />
        </Card>
      )}
    </>
  );
}
