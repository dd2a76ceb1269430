import type { TeamRecord } from "../../../shared/api/records.ts";
import type { Ownership } from "../../../shared/api/teams.ts";
import { clip } from "../../../shared/text.ts";
import { href } from "../paths.ts";
import { reveal } from "../text/reveal.ts";
import { Badge, RecordLink } from "./values.tsx";

const SUMMARY_CHARS = 400;
const TAGS_LISTED = 4;

export const Summary = ({ text }: { text: string }) => (
  <p class="summary">{text ? reveal(clip(text, SUMMARY_CHARS)) : <i>No description</i>}</p>
);

export const Tags = ({ tags }: { tags: string[] }) => (
  <span class="tags">
    {tags.map((tag) => (
      <a href={href([], { tag })}>#{reveal(tag)}</a>
    ))}
  </span>
);

export const TraitBadges = ({ record: { kind, manualOnly, upstream, trial } }: { record: TeamRecord }) => (
  <>
    {kind !== "skill" && <Badge>{kind}</Badge>}
    {manualOnly && <Badge>by name only</Badge>}
    {trial && <Badge tone="warn">your trial version</Badge>}
    {upstream && <Badge>mirrored</Badge>}
  </>
);

export const OwnerBadge = ({ owner, private: isPrivate }: Ownership) =>
  owner ? (
    <a class={`badge ${isPrivate ? "warn" : "plain"}`} href={href(["teams", owner])}>
      {isPrivate ? "private to" : "team"} {owner}
    </a>
  ) : null;

export const RecordList = ({ records }: { records: TeamRecord[] }) => (
  <ul class="rows">
    {records.map((record) => (
      <li>
        <div>
          <div class="line">
            <RecordLink name={record.name} />
            <TraitBadges record={record} />
            <OwnerBadge owner={record.owner} private={record.private} />
            {record.tags && <Tags tags={record.tags.slice(0, TAGS_LISTED)} />}
          </div>
          <Summary text={record.description} />
        </div>
        <span class="quiet">v{record.version}</span>
      </li>
    ))}
  </ul>
);
