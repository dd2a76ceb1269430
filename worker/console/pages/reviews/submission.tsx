import { Hono } from "hono";
import type { PropsWithChildren } from "hono/jsx";
import { type Finding, isSerious } from "../../../../shared/api/checks.ts";
import {
  describeApproval,
  describeTerms,
  isStale,
  labelOf,
  type Review,
  type ReviewDetail,
} from "../../../../shared/api/reviews.ts";
import { describeTrial, isRunning, Testers } from "../../../../shared/api/trials.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { entryIn } from "../../../../shared/records/entry.ts";
import { plural } from "../../../../shared/text.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { filesOf, reviewDetail, reviewOf } from "../../../store/review-detail.ts";
import { withdraw } from "../../../store/verdicts.ts";
import { type Draft, idIn, listOf, parse, query, submit } from "../../http/input.ts";
import { fileAt, rawFile } from "../../http/raw-file.ts";
import { confirm, may, type PageContext } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Diff } from "../../ui/diff.tsx";
import { FileBrowser, FileQuery, type Folder } from "../../ui/files.tsx";
import { Checkbox, ConfirmButton } from "../../ui/form.tsx";
import { ErrorNotice, Message, Notice } from "../../ui/notice.tsx";
import { Card, Empty, Heading, Tabs } from "../../ui/page.tsx";
import { Badge, Lines, Time } from "../../ui/values.tsx";
import { ReviewBadges } from "./badges.tsx";
import { Fate } from "./fate.tsx";
import { TrialCard } from "./trial-card.tsx";
import { applyVerdict } from "./verdict.ts";
import { VerdictFields } from "./verdict-fields.tsx";

const sourceHref = (id: number, path: string) => href(["reviews", id, "files"], { path, source: 1 });

const readReview = (c: PageContext): Review => reviewOf(c.var.store, idIn(c));

function Frame({ c, review, tab, children }: PropsWithChildren<{ c: PageContext; review: Review; tab?: "files" }>) {
  const { id, name, state, submittedBy, submittedAt, upstream, decidedAt, decidedBy, reason, liveVersion } = review;
  const title = (
    <>
      {name} <ReviewBadges review={review} />
    </>
  );
  const lead = (
    <>
      #{id} from {submittedBy}, <Time at={submittedAt} />
      {upstream && reveal(`, mirrored from ${upstream}`)}. {describeTerms(review)}
    </>
  );
  const tabs = [
    { label: "Changes", href: href(["reviews", id]), isCurrent: !tab },
    { label: "Files", href: href(["reviews", id, "files"]), isCurrent: tab === "files" },
  ];
  return (
    <>
      <Heading above={<a href={href(["reviews"])}>Reviews</a>} title={title} lead={lead}>
        {liveVersion && (
          <a class="button" href={recordHref(name, undefined, { version: review.trial && liveVersion })}>
            See live v{liveVersion}
          </a>
        )}
        {state === "pending" && review.author === c.var.store.principal.id && (
          <ConfirmButton label="Withdraw" question={`Withdraw ${name}?`} action={href(["reviews", id, "withdraw"])}>
            It leaves the queue, and what is live stays. You can submit it again by publishing.
          </ConfirmButton>
        )}
        {may(c, "administer") && !review.erased && (
          <a class="button danger" href={href(["reviews", id, "erase"])}>
            Erase…
          </a>
        )}
      </Heading>
      {decidedAt && (
        <Notice tone="plain">
          {decidedBy} {state === "withdrawn" ? "withdrew" : state} this <Time at={decidedAt} />
          {reason ? <Lines text={`: ${reason}`} /> : "."}
        </Notice>
      )}
      <Fate review={review} />
      {isStale(review) && liveVersion && (
        <Notice tone="warn">
          The record has changed since this was submitted. The diff is against what is live now, so it shows what
          approving would undo.
        </Notice>
      )}
      {review.warnings.map((warning) => (
        <Notice tone="warn">
          <Message text={warning} />
        </Notice>
      ))}
      {!review.erased && <Tabs label="Submission" tabs={tabs} />}
      {children}
    </>
  );
}

const Findings = ({ id, findings }: { id: number; findings: Finding[] }) =>
  findings.length === 0 ? (
    <Notice tone="good">
      The checks found no credentials, hidden text, broken links, spec faults, near copies or prompt theft.
    </Notice>
  ) : (
    <Card title={plural(findings.length, "finding")}>
      <ul class="rows">
        {findings.map((finding) => (
          <li>
            <div>
              <div class="line">
                <Badge tone={isSerious(finding) ? "bad" : "warn"}>{labelOf(finding)}</Badge>
                <a class="path" href={`${sourceHref(id, finding.file)}#L${finding.line}`}>
                  {reveal(finding.file)}:{finding.line}
                </a>
              </div>
              <p>
                <Message text={finding.message} />
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );

const VerdictForm = ({ review, reason }: { review: Review; reason?: string }) => (
  <Card title="Verdict">
    <form
      id="verdict"
      method="post"
      action={href(["reviews", review.id], { live: review.liveVersion })}
      autocomplete="off"
    >
      <VerdictFields reason={reason} approve={isRunning(review.trial) ? "Promote" : undefined}>
        <p>{describeApproval(review)}</p>
        {isStale(review) && review.nextVersion && (
          <Checkbox name="force">Approve it although the record has changed</Checkbox>
        )}
      </VerdictFields>
    </form>
  </Card>
);

/** The verdict on a submission is shown even after its content has been revoked. */
async function detailOf(c: PageContext): Promise<ReviewDetail> {
  try {
    return await reviewDetail(c.var.store, idIn(c), c.req.query("file"));
  } catch (error) {
    if (!(error instanceof SluiceError) || error.code !== "revoked") throw error;
    return { ...readReview(c), findings: [], changes: [], noDiff: error.message };
  }
}

async function changesPage(c: PageContext, { values, error }: Draft = {}, testers?: Draft["values"]) {
  const review = await detailOf(c);
  const canBeTried = review.nextVersion !== null && review.nextVersion !== review.liveVersion;
  return c.render(
    <Frame c={c} review={review}>
      <ErrorNotice error={error} />
      {review.findingCounts && <Findings id={review.id} findings={review.findings} />}
      {review.noDiff ? (
        <Card>
          <Empty title="No diff">{review.noDiff}</Empty>
        </Card>
      ) : (
        <Diff changes={review.changes} hrefOf={(path) => sourceHref(review.id, path)} />
      )}
      {canBeTried && (
        <TrialCard review={review} isAuthor={review.author === c.var.store.principal.id} values={testers} />
      )}
      {review.canDecide && <VerdictForm review={review} reason={values?.reason} />}
    </Frame>,
    { title: `Review of ${review.name}` },
  );
}

async function openFiles(c: PageContext, chosen?: string) {
  const review = readReview(c);
  const files = await filesOf(c.var.store, review);
  const folder: Folder = { files, hrefOf: (page, query) => href(["reviews", review.id, page], query) };
  return { review, folder, path: chosen ?? entryIn(files).file };
}

export const submission = new Hono<ApiEnv>().basePath("/reviews/:id");

const contributor = allow("submit");

submission.get("/", contributor, (c) => changesPage(c));

submission.post("/", allow("maintain"), (c) => {
  return submit(
    c,
    async (values) => {
      const { id, liveVersion } = readReview(c);
      // Forcing holds only for the diff that was read.
      if (values.force && values.verdict === "approve" && c.req.query("live") !== liveVersion?.toString()) {
        throw new SluiceError("conflict", "The record has changed again. Read the new diff, then decide.");
      }
      return confirm(c, href(["reviews"]), await applyVerdict(c, [id], values, { force: Boolean(values.force) }));
    },
    (draft) => changesPage(c, draft),
  );
});

submission.post("/withdraw", contributor, (c) => {
  const { id, name } = withdraw(c.var.store, idIn(c));
  return confirm(c, href(["reviews"]), { message: `Withdrew review ${id} of ${name}.` });
});

submission.post("/trial", contributor, (c) =>
  submit(
    c,
    ({ teams, people }) => {
      const testers = parse(Testers, { teams: listOf(teams), people: listOf(people) });
      const trial = c.var.store.trialControl.start(idIn(c), testers);
      return confirm(c, href(["reviews", idIn(c)]), { message: describeTrial(trial) });
    },
    ({ values, error }) => changesPage(c, { error }, values),
  ),
);

submission.post("/trial/withdraw", contributor, (c) => {
  c.var.store.trialControl.stop(idIn(c));
  return confirm(c, href(["reviews", idIn(c)]), { message: "Withdrew the trial. The submission is still waiting." });
});

submission.get("/files", contributor, query(FileQuery), async (c) => {
  const { review, folder, path } = await openFiles(c, c.req.valid("query").path);
  return c.render(
    <Frame c={c} review={review} tab="files">
      <FileBrowser folder={folder} path={path} asSource={c.req.valid("query").source} />
    </Frame>,
    { title: `Files · Review of ${review.name}` },
  );
});

submission.get("/raw", contributor, query(FileQuery), async (c) => {
  const { folder, path } = await openFiles(c, c.req.valid("query").path);
  return rawFile(c, fileAt(folder.files, path));
});
