import { Hono } from "hono";
import type { PropsWithChildren } from "hono/jsx";
import type { Finding } from "../../../../shared/api/checks.ts";
import { isStale, type Review } from "../../../../shared/api/reviews.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { entryIn } from "../../../../shared/records/entry.ts";
import { plural } from "../../../../shared/text.ts";
import { requireRole } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { readableReview, reviewDetail } from "../../../store/review-detail.ts";
import { type Draft, Ordinal, parse, query, submit } from "../../http/input.ts";
import { fileAt, rawFile } from "../../http/raw-file.ts";
import { confirm, isAdmin, type PageContext } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Diff } from "../../ui/diff.tsx";
import { FileBrowser, FileQuery, type Folder } from "../../ui/files.tsx";
import { Checkbox } from "../../ui/form.tsx";
import { ErrorNotice, Message, Notice } from "../../ui/notice.tsx";
import { Card, Heading, Tabs } from "../../ui/page.tsx";
import { Badge, Time } from "../../ui/values.tsx";
import { ReviewBadges } from "./badges.tsx";
import { applyVerdict } from "./verdict.ts";
import { VerdictFields } from "./verdict-fields.tsx";

const CHECKS = { secret: "key", invisible: "invisible text", link: "link", spec: "spec", theft: "prompt theft" };

const sourceHref = (id: number, path: string) => href(["reviews", id, "files"], { path, source: 1 });

const idOf = (c: PageContext): number => parse(Ordinal, c.req.param("id"));
const readReview = (c: PageContext): Review => readableReview(c.env.store, idOf(c), c.get("caller"));

function Frame({ review, tab, children }: PropsWithChildren<{ review: Review; tab?: "files" }>) {
  const { id, name, state, submittedBy, submittedAt, upstream, decidedAt, decidedBy, reason, liveVersion } = review;
  const title = (
    <>
      {name} <ReviewBadges review={review} />
    </>
  );
  const lead = (
    <>
      #{id} from {submittedBy}, <Time at={submittedAt} />
      {upstream && reveal(`, mirrored from ${upstream}`)}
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
          <a class="button" href={recordHref(name)}>
            See live v{liveVersion}
          </a>
        )}
      </Heading>
      {decidedAt && (
        <Notice tone="plain">
          {decidedBy} {state} this <Time at={decidedAt} />
          {reason ? reveal(`: ${reason}`) : "."}
        </Notice>
      )}
      {isStale(review) && (
        <Notice tone="warn">
          The record has changed since this was submitted. The diff is against what is live now, so it shows what
          approving would undo.
        </Notice>
      )}
      <Tabs label="Submission" tabs={tabs} />
      {children}
    </>
  );
}

const Findings = ({ id, findings }: { id: number; findings: Finding[] }) =>
  findings.length === 0 ? (
    <Notice tone="good">The checks found no keys, invisible text, broken links, spec faults or prompt theft.</Notice>
  ) : (
    <Card title={plural(findings.length, "finding")}>
      <ul class="rows">
        {findings.map(({ check, file, line, message }) => (
          <li>
            <div>
              <div class="line">
                <Badge tone={check === "secret" || check === "invisible" ? "bad" : "warn"}>{CHECKS[check]}</Badge>
                <a class="path" href={`${sourceHref(id, file)}#L${line}`}>
                  {reveal(file)}:{line}
                </a>
              </div>
              <p>
                <Message text={message} />
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );

const VerdictForm = ({ review, reason }: { review: Review; reason?: string }) => (
  <Card title="Verdict">
    <form method="post" action={href(["reviews", review.id], { live: review.liveVersion })}>
      <VerdictFields reason={reason}>
        {isStale(review) && <Checkbox name="force">Approve it although the record has changed</Checkbox>}
      </VerdictFields>
    </form>
  </Card>
);

async function changesPage(c: PageContext, { values, error }: Draft = {}) {
  const review = await reviewDetail(c.env.store, idOf(c), c.get("caller"));
  return c.render(
    <Frame review={review}>
      <ErrorNotice error={error} />
      <Findings id={review.id} findings={review.findings} />
      <Diff changes={review.changes} hrefOf={(path) => sourceHref(review.id, path)} />
      {isAdmin(c) && review.state === "pending" && <VerdictForm review={review} reason={values?.reason} />}
    </Frame>,
    { title: `Review of ${review.name}` },
  );
}

async function openFiles(c: PageContext, chosen?: string) {
  const review = readReview(c);
  const files = await c.env.store.snapshots.files(review.snapshot);
  const folder: Folder = { files, hrefOf: (page, query) => href(["reviews", review.id, page], query) };
  return { review, folder, path: chosen ?? entryIn(files).file };
}

export const submission = new Hono<ApiEnv>().basePath("/reviews/:id");

const contributor = requireRole("contributor");

submission.get("/", contributor, (c) => changesPage(c));

submission.post("/", requireRole("admin"), (c) => {
  const { id, liveVersion } = readReview(c);
  return submit(
    c,
    (values) => {
      // Forcing holds only for the diff that was read.
      if (values.force && values.verdict === "approve" && c.req.query("live") !== liveVersion?.toString()) {
        throw new SluiceError("conflict", "The record has changed again. Read the new diff, then decide.");
      }
      return confirm(c, href(["reviews"]), applyVerdict(c, [id], values));
    },
    (draft) => changesPage(c, draft),
  );
});

submission.get("/files", contributor, query(FileQuery), async (c) => {
  const { review, folder, path } = await openFiles(c, c.req.valid("query").path);
  return c.render(
    <Frame review={review} tab="files">
      <FileBrowser folder={folder} path={path} asSource={c.req.valid("query").source} />
    </Frame>,
    { title: `Files · Review of ${review.name}` },
  );
});

submission.get("/raw", contributor, query(FileQuery), async (c) => {
  const { folder, path } = await openFiles(c, c.req.valid("query").path);
  return rawFile(c, fileAt(folder.files, path));
});
