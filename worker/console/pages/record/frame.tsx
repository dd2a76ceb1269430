import type { PropsWithChildren } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import type { TeamRecord } from "../../../../shared/api/records.ts";
import { describeRevocation } from "../../../../shared/records/revocation.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { maintains } from "../../http/session.ts";
import { href, recordHref } from "../../paths.ts";
import { reveal } from "../../text/reveal.ts";
import { Notice } from "../../ui/notice.tsx";
import { Heading, Tabs } from "../../ui/page.tsx";
import { OwnerBadge, TraitBadges } from "../../ui/record-list.tsx";
import { Badge } from "../../ui/values.tsx";

interface Props {
  name: string;
  tab?: "files" | "history" | "usage" | "feedback";
  /** The version whose content the page shows. */
  shown?: TeamRecord;
}

function Actions({ name }: Props) {
  const store = useRequestContext<ApiEnv>().var.store.published;
  const live = store.records.find(name);
  const to = store.history.rollbackTarget(name)?.version;
  const isBanned = store.history.banOf(name) !== undefined;
  return (
    <>
      <a class="button" href={recordHref(name, "owner")}>
        Owner…
      </a>
      {to && (
        <a class="button" href={recordHref(name, "rollback", { to })}>
          Roll back…
        </a>
      )}
      {live && (
        <a class="button" href={recordHref(name, "remove")}>
          Remove…
        </a>
      )}
      <a class={isBanned ? "button" : "button danger"} href={recordHref(name, isBanned ? "unrevoke" : "revoke")}>
        {isBanned ? "Unrevoke…" : "Revoke…"}
      </a>
    </>
  );
}

/** Says so when what is on the page is not what agents get. */
function NotLiveNotice({ name, shown, live }: Props & { live?: TeamRecord }) {
  const { records, history } = useRequestContext<ApiEnv>().var.store;
  const snapshot = (shown ?? live ?? history.last(name)).snapshot;
  const revocation = history.revocationOf(snapshot);
  const ban = history.banOf(name);
  if (ban !== undefined) {
    return (
      <Notice tone="bad">
        Every version of {name} is revoked
        {reveal(ban ? `: ${ban.replace(/\.$/, "")}` : "")}. No agent gets it.
      </Notice>
    );
  }
  if (revocation) return <Notice tone="bad">{reveal(describeRevocation(revocation))} No agent gets it.</Notice>;
  if (records.isRemoved(name)) return <Notice tone="warn">This record was removed. No agent gets it.</Notice>;
  if (!shown || !live || shown.version === live.version) return null;
  return (
    <Notice tone="warn">
      This is version {shown.version}, and agents get <a href={recordHref(name)}>version {live.version}</a>.{" "}
      <a href={recordHref(name, "diff", { from: shown.version, to: live.version })}>Compare them</a>.
    </Notice>
  );
}

/** The heading and tabs that a record's pages share. */
export function RecordFrame({ name, tab, shown, children }: PropsWithChildren<Props>) {
  const c = useRequestContext<ApiEnv>();
  const { store } = c.var;
  const live = store.records.find(name);
  const hasFiles =
    live || (maintains(c, name) && (shown || !store.snapshots.isErased(store.history.last(name).snapshot)));
  const liveVersion = live?.trial ? live.trial.live : live?.version;
  const described = shown ?? live;
  const version = shown?.version === live?.version ? undefined : shown?.version;
  const tabs = [
    ...(hasFiles
      ? [
          { label: "Overview", href: recordHref(name, undefined, { version }), isCurrent: !tab },
          { label: "Files", href: recordHref(name, "files", { version }), isCurrent: tab === "files" },
        ]
      : []),
    { label: "History", href: recordHref(name, "history"), isCurrent: tab === "history" },
    { label: "Usage", href: recordHref(name, "usage"), isCurrent: tab === "usage" },
    { label: "Feedback", href: recordHref(name, "feedback"), isCurrent: tab === "feedback" },
  ];
  const title = (
    <>
      {name} {liveVersion ? <Badge tone="good">v{liveVersion} live</Badge> : <Badge tone="bad">not live</Badge>}
      {described && <TraitBadges record={described} />}
      <OwnerBadge {...store.ownerships.of(name)} />
    </>
  );
  return (
    <>
      <Heading
        above={<a href={href()}>Catalog</a>}
        title={title}
        lead={described?.description && reveal(described.description)}
      >
        {maintains(c, name) && <Actions name={name} />}
      </Heading>
      <NotLiveNotice name={name} shown={shown} live={live} />
      <Tabs label="Record" tabs={tabs} />
      {children}
    </>
  );
}
