import { existsSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { SluiceError } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { withoutCredentials } from "../../../shared/records/places.ts";
import { isInside } from "../../lib/files.ts";
import { slashed } from "../publish/checkout.ts";
import { surveyTree } from "../publish/survey.ts";
import { clone, fetchSubmodules } from "./clone.ts";
import type { Mirrored, Upstream, UpstreamContents } from "./upstream.ts";

export const isGitUrl = (text: string): boolean =>
  /^(?:(?:https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/i.test(text) && !existsSync(text);

const overlap = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a);

/** A submodule may be out of reach for an hour. What the team has from it, or with it inside, stays as it is. */
function despite(faults: Map<string, string>, contents: UpstreamContents, mirrored: Mirrored[]): UpstreamContents {
  const paths = [...faults.keys()];
  const kept = mirrored.filter(({ ref, version }) => version && paths.some((path) => overlap(path, ref)));
  const warnings = [...faults].map(([path, fault]) => {
    const names = kept.filter(({ ref }) => overlap(path, ref)).map(({ name }) => name);
    const effect = names.length > 0 ? `${names.join(", ")} will not be updated` : "its files are left out";
    const message = `The submodule cannot be fetched (${fault}), so ${effect}. To go without it, give its path to --exclude.`;
    return { path, message };
  });
  return {
    ...contents,
    candidates: contents.candidates.filter(({ origin }) => !kept.some(({ ref }) => ref === origin?.ref)),
    warnings: [...warnings, ...contents.warnings.filter(({ path }) => !faults.has(path))],
    current: kept,
  };
}

/** A repository, at its default branch or at the branch, tag or commit after `#`. */
export function gitUpstream(address: string, name: string | undefined, signal: AbortSignal): Upstream {
  const [url = "", ref] = address.split(/#(.*)/s);
  const repository = foldName(url.replace(/(?:\.git)?\/*$/, "").replace(/^.*[/:]/, "")) || "repository";
  return {
    subscription: { name: name ?? repository, type: "git", location: withoutCredentials(address) },
    async read(scratch, mirrored, { filter }) {
      // A skill at the top of the repository takes its name from this folder.
      const folder = join(realpathSync.native(scratch), repository);
      const version = await clone(url, ref, folder, signal);
      const isWanted = (path: string) => overlap(filter.path, path) && filter.ofPath(path) !== "exclude";
      const faults = await fetchSubmodules(url, folder, isWanted, signal);

      const inRepository = (text: string) => text.replaceAll(folder + sep, "").replaceAll(folder, repository);
      const survey = await surveyTree(folder, { filter }).catch((error) => {
        if (!(error instanceof SluiceError)) throw error;
        const missing = [...faults].map(([path, fault]) => ` The submodule ${path} cannot be fetched (${fault}).`);
        throw new SluiceError(error.code, inRepository(error.message) + missing.join(""));
      });
      const refOf = ({ path }: { path: string }) => slashed(folder, dirname(path)) || ".";
      const shown = <T extends { path: string; message: string }>(item: T): T => ({
        ...item,
        path: slashed(folder, item.path),
        message: inRepository(item.message),
      });
      const contents = {
        candidates: survey.candidates.map((one) => ({
          ...one,
          path: slashed(folder, one.path),
          origin: { ref: refOf(one), version, plugins: one.origin?.plugins },
        })),
        refused: survey.refused.map(shown),
        warnings: survey.warnings.map(shown),
        shared: survey.shared?.map((path) => slashed(folder, path)),
        current: [],
        refs: new Set([...survey.candidates, ...survey.refused].map(refOf)),
      };
      return despite(faults, contents, mirrored);
    },
  };
}
