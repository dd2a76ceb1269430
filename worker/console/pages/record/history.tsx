import { Hono } from "hono";
import { useRequestContext } from "hono/jsx-renderer";
import * as z from "zod";
import { type VersionsPage, VersionsQuery } from "../../../../shared/api/records.ts";
import { changesBetween } from "../../../../shared/records/changes.ts";
import { listed, subjectOf } from "../../../../shared/records/outcome.ts";
import type { ApiEnv } from "../../../http/router.ts";
import type { Target } from "../../../store/revocations.ts";
import { Ordinal, query } from "../../http/input.ts";
import { maintains, may } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Diff } from "../../ui/diff.tsx";
import { Card } from "../../ui/page.tsx";
import { LogPager, PAGE_SIZE } from "../../ui/pager.tsx";
import { Badge, Lines, Time } from "../../ui/values.tsx";
import { canRead, readableBefore, readVersion } from "./access.ts";
import { RecordFrame } from "./frame.tsx";

type Props = VersionsPage["versions"][number] & { name: string };

function VersionActions({ name, version, snapshot, revoked }: Props) {
  const c = useRequestContext<ApiEnv>();
  const { records, revocations } = c.var.store;
  const hasOwnRevocation = revocations.snapshotsOf({ name, version }).length > 0;
  return (
    <>
      {revoked === undefined && snapshot !== records.find(name)?.snapshot && (
        <a class="button small" href={recordHref(name, "rollback", { to: version })}>
          Roll back to this…
        </a>
      )}
      {revoked === undefined && (
        <a class="button small danger" href={recordHref(name, "revoke", { version })}>
          Revoke…
        </a>
      )}
      {hasOwnRevocation && (
        <a class="button small" href={recordHref(name, "unrevoke", { version })}>
          Unrevoke…
        </a>
      )}
      {may(c, "administer") && (
        <a class="button small danger" href={recordHref(name, "erase", { version })}>
          Erase…
        </a>
      )}
    </>
  );
}

/** The revocations that hold for a version without being its own. Each is lifted where it was made. */
function RevokedWith({ name, version, snapshot }: Props) {
  const covering = useRequestContext<ApiEnv>().var.store.revocations.covering([snapshot]);
  const others = covering.filter((one) => one.name !== name || one.version !== version);
  const labelOf = (one: Target) => (one.version ? subjectOf(one.name, one.version) : `every version of ${one.name}`);
  return others.length > 0 ? <p class="quiet">Revoked with {listed(others.map(labelOf))}.</p> : null;
}

const Byline = ({ publishedAt, publishedBy, approvedBy, origin }: VersionsPage["versions"][number]) => (
  <>
    <Time at={publishedAt} /> by {publishedBy}
    {approvedBy && `, approved by ${approvedBy}`}
    {origin && reveal(`, from ${origin.location}`)}
  </>
);

function VersionRow(props: Props) {
  const { name, version, snapshot, erased, restores, revoked } = props;
  const c = useRequestContext<ApiEnv>();
  const { audit } = c.var.store;
  const isReadable = canRead(c, name, snapshot);
  const previous = isReadable ? readableBefore(c, name, version) : undefined;
  // It was written for the audit log, so not everyone reads it.
  const reason = restores && maintains(c, name) ? audit.reasonForRollback(name, version) : undefined;
  return (
    <li>
      <div>
        <div class="line">
          <a class="name" href={isReadable ? recordHref(name, undefined, { version }) : undefined}>
            Version {version}
          </a>
          {version === c.var.store.published.records.find(name)?.version && <Badge tone="good">live</Badge>}
          {props.trial && <Badge tone="warn">on trial</Badge>}
          {revoked !== undefined && <Badge tone="bad">{erased ? "erased" : "revoked"}</Badge>}
          {restores && <Badge>restores v{restores}</Badge>}
        </div>
        <p class="quiet">
          <Byline {...props} />
        </p>
        {reason && (
          <p class="reason">
            Rolled back: <Lines text={reason} />
          </p>
        )}
        {revoked && (
          <p class="reason">
            {erased ? "Erased" : "Revoked"}: <Lines text={revoked} />
          </p>
        )}
        {!erased && <RevokedWith {...props} />}
      </div>
      <div class="actions">
        {previous && (
          <a class="button small" href={recordHref(name, "diff", { from: previous, to: version })}>
            Changes
          </a>
        )}
        {maintains(c, name) && (restores || revoked !== undefined) && (
          <a class="button small" href={href(["machines"], { name, version })}>
            Machines
          </a>
        )}
        {maintains(c, name) && !erased && !props.trial && <VersionActions {...props} />}
      </div>
    </li>
  );
}

const CompareForm = ({ name, from, to, latest }: { name: string; from: number; to: number; latest: number }) => (
  <form class="toolbar" action={recordHref(name, "diff")}>
    <label>
      Compare version <input type="number" name="from" value={from} min={1} max={latest} required />
    </label>
    <label>
      with <input type="number" name="to" value={to} min={1} max={latest} required />
    </label>
    <button type="submit">Compare</button>
  </form>
);

export const history = new Hono<ApiEnv>().basePath("/records/:name");

history.get("/history", query(VersionsQuery), (c) => {
  const { name } = c.req.param();
  const { store } = c.var;
  const { versions, more } = store.history.page(name, { ...c.req.valid("query"), limit: PAGE_SIZE });
  const latest = store.history.last(name).version;
  const to = readableBefore(c, name, latest + 1);
  const from = to && readableBefore(c, name, to);
  return c.render(
    <RecordFrame name={name} tab="history">
      {from && <CompareForm name={name} from={from} to={to} latest={latest} />}
      <Card title="Versions" aside={may(c, "administer") && <a href={href(["audit"], { target: name })}>Audit log</a>}>
        <ul class="rows wrapping">
          {versions.map((version) => (
            <VersionRow name={name} {...version} />
          ))}
        </ul>
      </Card>
      <LogPager more={more} last={versions.at(-1)?.version} />
    </RecordFrame>,
    { title: `History · ${name}` },
  );
});

history.get("/diff", query(z.object({ from: z.optional(Ordinal), to: z.optional(Ordinal) })), async (c) => {
  const { name } = c.req.param();
  const { snapshots, history } = c.var.store;
  const after = readVersion(c, name, c.req.valid("query").to);
  const before = readVersion(
    c,
    name,
    c.req.valid("query").from ?? readableBefore(c, name, after.version) ?? after.version,
  );
  const changes = changesBetween(
    await snapshots.files(before.snapshot),
    await snapshots.files(after.snapshot),
    c.req.query("file"),
  );
  return c.render(
    <RecordFrame name={name} tab="history">
      <CompareForm name={name} from={before.version} to={after.version} latest={history.last(name).version} />
      <div>
        {[before, after].map(({ version }) => (
          <p class="quiet">
            Version {version}: <Byline {...history.page(name, { before: version + 1, limit: 1 }).versions[0]!} />
          </p>
        ))}
      </div>
      <Diff
        changes={changes}
        hrefOf={(path) => recordHref(name, "files", { version: after.version, path, source: 1 })}
      />
    </RecordFrame>,
    { title: `v${before.version} to v${after.version} · ${name}` },
  );
});
