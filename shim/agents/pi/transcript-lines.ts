import { whyOf } from "../../../shared/activation/requests.ts";
import { formatBytes } from "../../../shared/limits.ts";
import { inTiers } from "../../../shared/selection/picks.ts";
import { clip, plural } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { pathModeOf, showPath } from "../../conversation/paths.ts";
import type { Plan } from "../../pipeline/types.ts";
import type { TranscriptRecord } from "./host/transcript.ts";

const sourceOf = (id: string, version?: number): string => (version ? `${id} v${version}` : id);

/** With the rest of the line, they fit in 80 columns. */
const NAMES_CHARS = 44;

function someOf(offers: Plan["offers"]): string {
  const names = offers.map(({ item }) => item.name);
  const shown = names.filter((_, at) => at === 0 || names.slice(0, at + 1).join(", ").length <= NAMES_CHARS);
  return (
    clip(shown.join(", "), NAMES_CHARS) +
    (names.length > shown.length ? ` and ${names.length - shown.length} more` : "")
  );
}

function offersLine(offers: Plan["offers"]): TranscriptRecord {
  const { full, named } = inTiers(offers);
  return {
    title: full ? `Offered ${someOf(full)}` : `Offered by name: ${someOf(offers)}`,
    facts: full && named ? [`${named.length} by name`] : [],
    details: offers.map(({ item, score, why, nameOnly }) =>
      [item.name, nameOnly ? "by name" : [], score?.toFixed(2) ?? [], why].flat().join(" · "),
    ),
    isError: false,
    isQuiet: true,
  };
}

/** What the user sees of a plan in the conversation. */
export function transcriptOf(
  { loaded, offers, read, failures, putAway = [], agedBytes }: Plan,
  workspace: Workspace,
): TranscriptRecord[] {
  const aged = (bytes: number) => ({
    title: `Aged out ${plural(putAway.length, "older result")}`,
    facts: [formatBytes(bytes)],
    details: ["The model is sent a pointer to each, and can get it again. The session keeps them whole."],
    isError: false,
  });
  return [
    ...(agedBytes ? [aged(agedBytes)] : []),
    ...loaded.map((one) => {
      const { name, kind, source, version, description, location } = one.record;
      return {
        title: `Loaded $${name}`,
        facts: [sourceOf(source.id, version), `${one.ms} ms`],
        details: [description, `A ${kind}, ${whyOf(one)}`, showPath(location, pathModeOf(workspace))].filter(Boolean),
        isError: false,
      };
    }),
    ...(offers.length > 0 ? [offersLine(offers)] : []),
    ...read.map(({ name, source, version }) => ({
      title: `The model read $${name}`,
      facts: [sourceOf(source, version)],
      details: [],
      isError: false,
    })),
    ...failures.map(({ query, reason }) => ({
      title: `${query} was not loaded`,
      facts: [],
      details: [reason],
      isError: true,
    })),
  ];
}
