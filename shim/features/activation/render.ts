// The text that the model gets for a record.

import type { LoadFailure } from "../../../shared/activation/requests.ts";
import { clip, plural } from "../../../shared/text.ts";
import { BUILTIN, type Catalog } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { attributes, escapeIndexTags, escapeOurTags, escapeText } from "../../conversation/markup.ts";
import { hidesPaths, type PathMode, showLocation, showPath } from "../../conversation/paths.ts";
import { CLI_ARGV } from "../../lib/package.ts";
import { type IndexedMember, membersOf } from "./members.ts";
import { filledBody } from "./placeholders.ts";
import type { Opened } from "./prepare.ts";

const MEMBERS_SHOWN = 200;
const DESCRIPTION_CHARS = 300;

export function openingTagOf(record: CatalogRecord, mode: PathMode): string {
  const { name, source, version, kind } = record;
  const path = hidesPaths(mode) ? showPath(record.location, mode) : undefined;
  const facts = { name, source: source.id, version, kind: kind === "skill" ? undefined : kind, path };
  return `<sluice-loaded ${attributes({ ...facts, location: showLocation(record, mode) })}>`;
}

function renderIndex(members: IndexedMember[], mode: PathMode): string {
  const lines = members.slice(0, MEMBERS_SHOWN).map(({ name, description = "", record, path, code }) => {
    const location = record ? showLocation(record, mode) : path && showPath(path, mode);
    return `<member ${attributes({ name, location, unavailable: code })}>${clip(escapeText(description), DESCRIPTION_CHARS)}</member>`;
  });
  const more = members.length - lines.length;
  return [
    "<members>",
    "This is an index. Choose the members that the task needs, and read each one's location before you use it.",
    ...lines,
    ...(more > 0 ? [`skill_search finds the other ${plural(more, "member")}.`] : []),
    "</members>",
  ].join("\n");
}

/** The skills that come with Sluice run its command, and must not pick a source by themselves. */
function renderInstallation(catalog: Catalog, mode: PathMode): string {
  const sources = catalog.configured.map((source) => {
    const origin = source.isLocal && hidesPaths(mode) ? undefined : source.status().origin;
    return `<source ${attributes({ id: source.id, origin })}/>`;
  });
  return [
    "<installation>",
    `Wherever this says \`sluice\`, run the argv ${JSON.stringify(CLI_ARGV)}.`,
    ...sources,
    "</installation>",
  ].join("\n");
}

export async function renderRecord(opened: Opened, catalog: Catalog, mode: PathMode): Promise<string> {
  const { record } = opened;
  const body = filledBody(opened, mode);
  const members = record.kind === "router" ? await membersOf(record, catalog) : [];
  return [
    openingTagOf(record, mode),
    escapeOurTags(record.kind === "router" ? escapeIndexTags(body) : body),
    ...(members.length > 0 ? [renderIndex(members, mode)] : []),
    ...(record.source.id === BUILTIN ? [renderInstallation(catalog, mode)] : []),
    "</sluice-loaded>",
  ].join("\n");
}

export const renderFailure = ({ query, reason }: LoadFailure): string =>
  `<sluice-not-loaded ${attributes({ reference: query })}>Not loaded. ${escapeText(reason)}</sluice-not-loaded>`;

export const renderSuccession = ({ name }: CatalogRecord): string =>
  `<sluice-note>This version of ${escapeText(name)} replaces the one loaded earlier.</sluice-note>`;

export const renderReminder = ({ record }: Opened, mode: PathMode): string =>
  `<sluice-note>${escapeText(`Follow the skill ${record.name}. If its text is not above, read ${showLocation(record, mode)} first.`)}</sluice-note>`;
