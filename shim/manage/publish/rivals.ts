// Records of one tree that claim one name.
import { basename, dirname, sep } from "node:path";
import { MAX_PLUGINS } from "../../../shared/api/subscriptions.ts";
import { messageOf } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { assignNames } from "../../catalog/local/claims.ts";
import { EXCLUDED, type Filter, leftOut } from "./filter.ts";
import { renamed, withSiblingNames } from "./rename.ts";
import type { Candidate, Survey } from "./survey.ts";

const pluginOf = ({ origin }: Candidate): string | undefined => origin?.plugins?.[0];

/** Copies are one record, which belongs to the plugins of them all. */
function merged(copies: Candidate[]): Candidate {
  const first = copies.find(({ name, folderName, isSecondary }) => folderName === name && !isSecondary) ?? copies[0]!;
  const plugins = [...new Set(copies.flatMap(({ origin }) => origin?.plugins ?? []))].slice(0, MAX_PLUGINS);
  return {
    ...first,
    folderName: (copies.find(({ name, folderName }) => folderName === name) ?? first).folderName,
    isSecondary: copies.every(({ isSecondary }) => isSecondary),
    origin: first.origin && plugins.length > 0 ? { ...first.origin, plugins } : first.origin,
  };
}

/** Gives each record the name that `nameOf` says. One that cannot take it is refused, and one that is excluded by it left out. */
export function withNames<S extends Survey>(survey: S, filter: Filter, nameOf: (candidate: Candidate) => string): S {
  const result: S = { ...survey, candidates: [], refused: [...survey.refused], warnings: [...survey.warnings] };
  const names = new Map(survey.candidates.map((one) => [one.name, nameOf(one)]));
  for (const candidate of survey.candidates) {
    const name = nameOf(candidate);
    try {
      if (filter.ofName(name) === "exclude") result.warnings.push(leftOut(candidate.path, EXCLUDED));
      else result.candidates.push(withSiblingNames(renamed(candidate, name), names));
    } catch (error) {
      result.refused.push({ name, path: candidate.path, message: messageOf(error) });
    }
  }
  const { winners, losers } = assignNames(
    result.candidates,
    result.refused.filter(({ name }) => !name),
  );
  return { ...result, candidates: winners, refused: result.refused.concat(losers) };
}

/**
 * A secondary copy gives way to the main one, and skills of different plugins take their plugins' names in front.
 * Whichever has the name by `assignNames` keeps it. Any other tie is refused.
 */
export function resolveNames(survey: Survey, filter: Filter, pluginAt: (path: string) => string | undefined): Survey {
  const distinct = [...Map.groupBy(survey.candidates, ({ name, digest }) => `${name} ${digest}`).values()].map(merged);
  const winners = new Set(assignNames(distinct, survey.refused).winners);
  // A typo in one skill must not put its copy in its place, or change the name of another plugin's.
  const broken = Map.groupBy(survey.refused, ({ path }) => foldName(basename(dirname(path))));
  const names = new Map<Candidate, string>();
  const [warnings, refused] = [[...survey.warnings], [...survey.refused]];

  for (const [name, rivals] of Map.groupBy(distinct, (one) => one.name)) {
    const [unreadable] = broken.get(name) ?? [];
    if (unreadable && rivals.every(({ isSecondary, folderName }) => isSecondary && folderName === name)) {
      const message = `It is another copy of ${unreadable.path}, which cannot be read. Correct that one.`;
      refused.push(...rivals.map(({ path }) => ({ name, path, message })));
      continue;
    }
    const main =
      rivals.find((one) => winners.has(one)) ??
      rivals.find(({ isSecondary }) => !isSecondary) ??
      rivals.find(({ path }) => path.split(sep).includes(".agents"));
    const kept = rivals.filter((one) => !main || one === main || !one.isSecondary);
    for (const { path } of rivals.filter((one) => !kept.includes(one)))
      warnings.push(leftOut(path, `It is another copy of "${name}", and ${main?.path} is the main one.`));

    const unread = (broken.get(name) ?? []).map(({ path }) => pluginAt(path)).filter(Boolean);
    const isShared = new Set([...kept.map(pluginOf), ...unread]).size > 1;
    for (const one of kept) {
      const plugin = isShared && (unread.length > 0 || !winners.has(one)) && pluginOf(one);
      names.set(one, plugin ? `${plugin}-${name}` : name);
    }
  }
  return withNames({ candidates: [...names.keys()], refused, warnings }, filter, (one) => names.get(one)!);
}
