import { dirname, join } from "node:path";
import { SluiceError } from "../../shared/errors.ts";
import { resolve } from "../catalog/lookup.ts";
import { snapshotRootOf } from "../catalog/snapshot-cache.ts";
import type { Wanted } from "../catalog/source.ts";
import type { Workspace } from "../catalog/workspace.ts";
import { isInside } from "../files.ts";
import type { History } from "../session/marker.ts";
import { homeOf } from "../settings/places.ts";
import { parseReference } from "./references.ts";

const ADDRESS = /^skill:\/\/([^/?#:]+)\/?([^?#]*)/i;

/** The entry file that this branch was given under a name, else the one that the name has now. */
function entryFileOf(word: string, { catalog, surroundings }: Workspace, history: History): string | undefined {
  const pageId = /^(?:upstream%3A)?([\da-f-]{32,36})$/i.exec(word)?.[1]?.replaceAll("-", "").toLowerCase();
  const wanted: Wanted | undefined = pageId ? { name: word, id: pageId } : parseReference(word);
  const live = wanted && resolve(catalog, wanted);
  const name = live?.outcome === "found" ? live.record.name : (wanted?.name ?? "");
  const choice = wanted?.namespace ? undefined : (history.loaded.get(name) ?? history.advertised.get(name));
  if (choice?.cached) return join(snapshotRootOf(homeOf(surroundings)), choice.cached);

  const resolution = choice ? resolve(catalog, { name, namespace: choice.source.toLowerCase() }) : live;
  if (resolution?.outcome !== "ambiguous")
    return resolution?.outcome === "found" ? resolution.record.location : undefined;
  const choices = resolution.choices.map((one) => `skill://${one.name}@${one.source.id}`);
  throw new SluiceError("conflict", `Several skills have that name. Read ${choices.join(" or ")}.`);
}

/** The file that `skill://name/path` stands for. Nothing if it is no such address, or names no record of ours. */
export function fileAt(address: string, workspace: Workspace, history: History): string | undefined {
  const [, word, path = ""] = ADDRESS.exec(address) ?? [];
  const entry = word && entryFileOf(word, workspace, history);
  if (!entry || path === "") return entry || undefined;
  const file = join(
    dirname(entry),
    /^skill\.md$/i.test(path) && /skill\.md$/i.test(entry) ? entry.slice(-path.length) : decodeURI(path),
  );
  if (isInside(dirname(entry), file)) return file;
  throw new SluiceError("forbidden", "A skill:// path cannot leave the skill's folder.");
}
