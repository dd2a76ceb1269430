import { markedProse } from "../../../shared/marks.ts";
import { describeFailure, describeSource } from "../../catalog/status.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Choice, History } from "../../conversation/marker.ts";

const PROBLEMS_SHOWN = 20;

export function section(title: string, lines: string[]): string {
  return [title, ...(lines.length > 0 ? lines : ["none"]).map((line) => `  ${markedProse(line)}`)].join("\n");
}

export const describeChoice = ({ name, source, version, why }: Choice): string =>
  `${name} (${source}${version ? ` v${version}` : ""}): ${why}`;

export function namedSection({ named, advertised }: History): string[] {
  const choices = [...named.values()].filter(({ name }) => !advertised.has(name));
  return choices.length > 0 ? [section("Offered by name only", choices.map(describeChoice))] : [];
}

/** What `/sluice` shows. */
export function renderStatus({ catalog, team, problems }: Workspace, history: History): string {
  const { loaded, advertised, read } = history;
  const sources = catalog.configured.map(describeSource);
  if (!team) sources.push("team: not connected. Run `sluice login`.");
  const allProblems = catalog.sources
    .map((source) => source.status())
    .flatMap((status) => [describeFailure(status) ?? [], status.problems].flat())
    .concat(problems);
  const hidden = allProblems.splice(PROBLEMS_SHOWN).length;
  if (hidden > 0) allProblems.push(`and ${hidden} more`);
  return [
    section("Sources", sources),
    section("Loaded on this branch", [...loaded.values(), ...read].map(describeChoice)),
    section("Advertised on this branch", [...advertised.values()].map(describeChoice)),
    ...namedSection(history),
    ...(allProblems.length > 0 ? [section("Problems", allProblems)] : []),
  ].join("\n");
}
