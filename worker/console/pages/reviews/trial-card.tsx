import type { ReviewDetail } from "../../../../shared/api/reviews.ts";
import { type Comparison, describeTrial, isRunning, tableOf } from "../../../../shared/api/trials.ts";
import type { Draft } from "../../http/input.ts";
import { href } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { ConfirmButton, Field } from "../../ui/form.tsx";
import { Card, Table } from "../../ui/page.tsx";

function Usage({ comparison }: { comparison: Comparison }) {
  const { header, rows } = tableOf(comparison);
  return (
    <Table columns={header.map((column, at) => (at > 0 ? `#${column}` : column))}>
      {rows.map(([label, ...values]) => (
        <tr>
          <td>{label}</td>
          {values.map((value) => (
            <td class="number">{value}</td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

function TesterFields({ review, values }: { review: ReviewDetail } & Draft) {
  const { teams = [], people = [] } = review.trial ?? {};
  return (
    <>
      <Field label="Teams" hint="Separate names with commas.">
        <input name="teams" value={values ? values.teams : teams.join(", ")} />
      </Field>
      <Field label="People" hint="With no teams and no people, you try it yourself.">
        <input name="people" value={values ? values.people : people.join(", ")} />
      </Field>
    </>
  );
}

/** For a waiting submission's author and its reviewers. `values` are those of a form that was refused. */
export function TrialCard({ review, isAuthor, values }: { review: ReviewDetail; isAuthor: boolean } & Draft) {
  const { id, name, trial, comparison, canDecide } = review;
  const caution = comparison && tableOf(comparison).caution;
  const actions = isRunning(trial) && (
    <>
      {canDecide && (
        <a class="button small" href="#verdict">
          Promote…
        </a>
      )}
      <ConfirmButton
        label="Withdraw trial"
        question={`Withdraw the trial of ${name}?`}
        action={href(["reviews", id, "trial", "withdraw"])}
      >
        Its testers go back to what is live, and conversations that loaded it are told. The submission goes on waiting.
      </ConfirmButton>
    </>
  );
  return (
    <Card title="Trial" aside={actions}>
      {comparison && <Usage comparison={comparison} />}
      <form class="stack padded" method="post" action={href(["reviews", id, "trial"])} autocomplete="off">
        {caution && <p class="caution">{caution}</p>}
        <p>
          {trial ? reveal(describeTrial(trial)) : "Testers get this version now, and everyone else keeps what is live."}
        </p>
        {canDecide && <TesterFields review={review} values={values} />}
        {(canDecide || isAuthor) && (
          <div class="actions">
            <button type="submit">
              {canDecide ? (isRunning(trial) ? "Change testers" : "Start trial") : "Try it myself"}
            </button>
          </div>
        )}
      </form>
    </Card>
  );
}
