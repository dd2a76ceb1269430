// The words that commands and the console use for an admin's change, before it is made and after.
import type { Action, Effect, LiveVersion, Outcome } from "../api/governance.ts";
import type { ViewPreview } from "../api/views.ts";
import { plural } from "../text.ts";

const LISTED = 20;

const VERBS: Record<Action, string> = {
  rollback: "",
  remove: "",
  revoke: "will be revoked",
  unrevoke: "can be served again",
  erase: "will be erased",
};

export const subjectOf = (name: string, version?: number | null): string =>
  version ? `version ${version} of ${name}` : name;

export const listed = (items: (string | number)[]): string =>
  new Intl.ListFormat("en-US").format([
    ...items.slice(0, LISTED).map(String),
    ...(items.length > LISTED ? [`${items.length - LISTED} more`] : []),
  ]);

const versionsOf = ({ name, versions }: Effect): string =>
  `${versions.length === 1 ? "Version" : "Versions"} ${listed(versions)} of ${name}`;

const whatIsLive = ({ name, version }: LiveVersion): string =>
  version ? `Version ${version} of ${name} is live.` : `No version of ${name} is live.`;

function whatWillBeLive({ name, version, restores, before }: Effect): string {
  if (!version) return `No version of ${name} will be live.`;
  if (version === before) return `Version ${version} of ${name} stays live.`;
  const content = restores ? `, with the content of version ${restores}` : "";
  return `Version ${version} of ${name} will be live${content}${before ? `, in place of version ${before}` : ""}.`;
}

const stillRevoked = ({ remaining }: Outcome): string[] =>
  remaining.map(({ name, version }) => `The revocation of ${subjectOf(name, version)} still holds.`);

const moreOthers = ({ others }: Outcome): string[] =>
  others.length > LISTED ? [`The same goes for ${plural(others.length - LISTED, "more record")}.`] : [];

/** What a change will do, a line for each record. */
export function forecast(action: Action, outcome: Outcome): string[] {
  if (outcome.isRepeat) return ["That is done already, so nothing will change."];
  const { versions, others, reviews } = outcome;
  return [
    `${versions.length > 0 ? `${versionsOf(outcome)} ${VERBS[action]}. ` : ""}${whatWillBeLive(outcome)}`,
    ...others
      .slice(0, LISTED)
      .map((other) => `${versionsOf(other)}, with the same files, ${VERBS[action]} too. ${whatWillBeLive(other)}`),
    ...moreOthers(outcome),
    ...reviews.map((id) => `Submission ${id} has these files, and will be rejected.`),
    ...stillRevoked(outcome),
  ];
}

/** What is live after a change. `own` says so of the record that it was made to. */
export const aftermath = (outcome: Outcome, own = whatIsLive(outcome)): string =>
  [own, ...outcome.others.slice(0, LISTED).map(whatIsLive), ...moreOthers(outcome), ...stillRevoked(outcome)].join(" ");

/** What a View's live links will serve once it is saved. */
export function linkForecast({ links, served, added }: ViewPreview): string {
  const more = added.length > 0 ? ` New to ${links.length === 1 ? "it" : "them"}: ${listed(added)}.` : "";
  return (
    `${links.length === 1 ? "Link" : "Links"} ${listed(links)} will serve ${plural(served, "skill")} to anyone, ` +
    `with no token, and each later skill that matches.${more}`
  );
}
