import { Hono } from "hono";
import { useRequestContext } from "hono/jsx-renderer";
import * as z from "zod";
import { type VersionsPage, VersionsQuery } from "../../../../shared/api/records.ts";
import { changesBetween } from "../../../../shared/records/changes.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { Ordinal, query } from "../../http/input.ts";
import { isAdmin } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Diff } from "../../ui/diff.tsx";
import { Card } from "../../ui/page.tsx";
import { LogPager, PAGE_SIZE } from "../../ui/pager.tsx";
import { Badge, Time } from "../../ui/values.tsx";
import { readVersion } from "./access.ts";
import { RecordFrame } from "./frame.tsx";

type Props = VersionsPage["versions"][number] & { name: string };

function AdminActions({ name, version, snapshot }: Props) {
  const { records, history } = useRequestContext<ApiEnv>().env.store;
  const revocation = history.revocationOf(snapshot);
  if (revocation) {
    // It may be another version, or another name, that took this content with it.
    const lifted = history.banOf(revocation.name) === undefined ? revocation.version : undefined;
    return (
      <a class="button small" href={recordHref(revocation.name, "unrevoke", { version: lifted })}>
        Unrevoke…
      </a>
    );
  }
  return (
    <>
      {snapshot !== records.find(name)?.snapshot && (
        <a class="button small" href={recordHref(name, "rollback", { to: version })}>
          Roll back to this…
        </a>
      )}
      <a class="button small danger" href={recordHref(name, "revoke", { version })}>
        Revoke…
      </a>
    </>
  );
}

function VersionRow(props: Props) {
  const { name, version, publishedAt, publishedBy, approvedBy, restores, revoked, origin } = props;
  const c = useRequestContext<ApiEnv>();
  const { records, history } = c.env.store;
  const live = records.find(name);
  const canRead = (one: number) => isAdmin(c) || (live && !history.revocationOf(history.get(name, one).snapshot));
  return (
    <li>
      <div>
        <div class="line">
          <a class="name" href={canRead(version) ? recordHref(name, undefined, { version }) : undefined}>
            Version {version}
          </a>
          {version === live?.version && <Badge tone="good">live</Badge>}
          {revoked !== undefined && <Badge tone="bad">revoked</Badge>}
          {restores && <Badge>restores v{restores}</Badge>}
        </div>
        <p class="quiet">
          <Time at={publishedAt} /> by {publishedBy}
          {approvedBy && `, approved by ${approvedBy}`}
          {origin && reveal(`, from ${origin.location}`)}
        </p>
        {revoked && <p class="summary">Revoked: {reveal(revoked)}</p>}
      </div>
      <div class="actions">
        {version > 1 && canRead(version) && canRead(version - 1) && (
          <a class="button small" href={recordHref(name, "diff", { from: version - 1, to: version })}>
            Changes
          </a>
        )}
        {isAdmin(c) && <AdminActions {...props} />}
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
  const { store } = c.env;
  const { versions, more } = store.history.page(name, { ...c.req.valid("query"), limit: PAGE_SIZE });
  const latest = store.history.latest(name);
  return c.render(
    <RecordFrame name={name} tab="history">
      {latest > 1 && <CompareForm name={name} from={latest - 1} to={latest} latest={latest} />}
      <Card title="Versions" aside={isAdmin(c) && <a href={href(["audit"], { target: name })}>Audit log</a>}>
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
  const { snapshots, history } = c.env.store;
  const after = readVersion(c, name, c.req.valid("query").to);
  const before = readVersion(c, name, c.req.valid("query").from ?? Math.max(1, after.version - 1));
  const changes = changesBetween(await snapshots.files(before.snapshot), await snapshots.files(after.snapshot));
  return c.render(
    <RecordFrame name={name} tab="history">
      <CompareForm name={name} from={before.version} to={after.version} latest={history.latest(name)} />
      <Diff
        changes={changes}
        hrefOf={(path) => recordHref(name, "files", { version: after.version, path, source: 1 })}
      />
    </RecordFrame>,
    { title: `v${before.version} to v${after.version} · ${name}` },
  );
});
