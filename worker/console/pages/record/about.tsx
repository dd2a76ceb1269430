import { useRequestContext } from "hono/jsx-renderer";
import type { TeamRecord } from "../../../../shared/api/records.ts";
import { viewFilter } from "../../../../shared/api/views.ts";
import { plural } from "../../../../shared/text.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Facts } from "../../ui/page.tsx";
import { Tags } from "../../ui/record-list.tsx";
import { Command, count, Time } from "../../ui/values.tsx";
import { Repositories } from "../repositories.tsx";

const RECENT_DAYS = 30;

/** Where a version came from, and how it is reached. */
export function About({ record }: { record: TeamRecord }) {
  const { name, version, snapshot, tags, aliases, members, rules, restores } = record;
  const { history, records, views, usage } = useRequestContext<ApiEnv>().var.store;
  const { publishedAt, publishedBy, approvedBy, origin, revoked } = history.page(name, {
    before: version + 1,
    limit: 1,
  }).versions[0]!;
  const live = records.find(name);
  const holders = views.list().filter((view) => viewFilter(view)(record));
  const { days } = usage.report({ name, days: RECENT_DAYS, limit: 1 });
  const uses = days.reduce((sum, { loaded, named }) => sum + loaded + named, 0);
  const offers = days.reduce((sum, { offered }) => sum + offered, 0);
  return (
    <aside class="stack">
      {live && revoked === undefined && (
        <Command label="Load it in a prompt">
          {live.version === version ? `$${name}` : `$${name}@team@${version}`}
        </Command>
      )}
      <Facts
        facts={{
          Version: restores ? `${version}, which restores ${restores}` : version,
          Published: (
            <>
              <Time at={publishedAt} /> by {publishedBy}
            </>
          ),
          "Approved by": approvedBy,
          [origin?.byHand ? "Published from" : "Mirrored from"]: origin && reveal(origin.location),
          [`Last ${RECENT_DAYS} days`]: (
            <a href={recordHref(name, "usage")}>
              {count(offers)} offered, {count(uses)} used
            </a>
          ),
          Views: holders.length > 0 && (
            <span class="line">
              {holders.map((view) => (
                <a href={href(["views", view.name])}>{view.name}</a>
              ))}
            </span>
          ),
          Tags: tags && <Tags tags={tags} />,
          Aliases: aliases?.join(", "),
          Members: members && reveal(members.join(", ")),
          "Loaded by": rules && plural(rules.length, "keyword rule"),
          Snapshot: <code title={snapshot}>{snapshot.slice(0, 12)}</code>,
        }}
      />
      <Repositories name={name} />
    </aside>
  );
}
