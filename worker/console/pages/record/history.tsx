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
import { Badge, Time } from "../../ui/values.tsx";
import { readVersion } from "./access.ts";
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

function VersionRow(props: Props) {
  const { name, version, snapshot, erased, publishedAt, publishedBy, approvedBy, restores, revoked, origin } = props;
  const c = useRequestContext<ApiEnv>();
  const { records, history, snapshots } = c.var.store;
  const live = records.find(name);
  const canRead = (id: string) => (maintains(c, name) ? !snapshots.isErased(id) : live && !history.isRevoked(id));
  const previous = history.newest(name, version);
  return (
    <li>
      <div>
        <div class="line">
          <a class="name" href={canRead(snapshot) ? recordHref(name, undefined, { version }) : undefined}>
            Version {version}
          </a>
          {version === c.var.store.published.records.find(name)?.version && <Badge tone="good">live</Badge>}
          {props.trial && <Badge tone="warn">on trial</Badge>}
          {revoked !== undefined && <Badge tone="bad">{erased ? "erased" : "revoked"}</Badge>}
          {restores && <Badge>restores v{restores}</Badge>}
        </div>
        <p class="quiet">
          <Time at={publishedAt} /> by {publishedBy}
          {approvedBy && `, approved by ${approvedBy}`}
          {origin && reveal(`, from ${origin.location}`)}
        </p>
        {revoked && (
          <p class="summary">
            {erased ? "Erased" : "Revoked"}: {reveal(revoked)}
          </p>
        )}
        {!erased && <RevokedWith {...props} />}
      </div>
      <div class="actions">
        {previous && canRead(snapshot) && canRead(previous.snapshot) && (
          <a class="button small" href={recordHref(name, "diff", { from: previous.version, to: version })}>
            Changes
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
  const previous = store.history.newest(name, latest)?.version;
  return c.render(
    <RecordFrame name={name} tab="history">
      {previous && <CompareForm name={name} from={previous} to={latest} latest={latest} />}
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
    c.req.valid("query").from ?? (history.newest(name, after.version) ?? after).version,
  );
  const changes = changesBetween(await snapshots.files(before.snapshot), await snapshots.files(after.snapshot));
  return c.render(
    <RecordFrame name={name} tab="history">
      <CompareForm name={name} from={before.version} to={after.version} latest={history.last(name).version} />
      <Diff
        changes={changes}
        hrefOf={(path) => recordHref(name, "files", { version: after.version, path, source: 1 })}
      />
    </RecordFrame>,
    { title: `v${before.version} to v${after.version} · ${name}` },
  );
});
