import { basename, dirname, join, relative, sep } from "node:path";
import { sourcesNamed } from "../../../shared/activation/lookup.ts";
import { parseReference } from "../../../shared/activation/references.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { resolve } from "../../catalog/lookup.ts";
import { snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { History } from "../../conversation/marker.ts";
import { isInside } from "../../lib/files.ts";
import { homeOf } from "../../settings/places.ts";

/** OMP's `read` takes selectors such as `:2-3` at the end. Any other colon before the path is part of the name. */
const SELECTOR = String.raw`(?:raw|conflicts|img|-?L?\d[\dL.,+-]*)(?::|$)`;
const ADDRESS = new RegExp(
  String.raw`^skill://([^/?#:]+(?::(?!${SELECTOR})[^/?#:]+)*)(?:/([^?#:]*))?(?:\?[^:]*)?(:.*)?`,
  "i",
);

/** The entry file that this branch was given under a name, else the one that the name has now. */
async function entryFileOf(word: string, { catalog, invocation }: Workspace, history: History) {
  const pageId = /^(?:upstream%3A)?([\da-f-]{32,36})$/i.exec(word)?.[1]?.replaceAll("-", "").toLowerCase();
  const specifier: Specifier | undefined = pageId ? { name: word, id: pageId } : parseReference(word);
  if (!specifier) return undefined;
  const live = resolve(catalog, specifier);
  const name = live.outcome === "found" ? live.record.name : specifier.name;
  // Another source's skill of the same name is not the plugin's.
  const namespace =
    specifier.plugin && live.outcome === "found" ? live.record.source.id.toLowerCase() : specifier.namespace;
  const sources = sourcesNamed(catalog.sources, namespace).map(({ id }) => id);
  const choice = [history.loaded.get(name), history.advertised.get(name)].find(
    (one) => one && sources.includes(one.source) && !specifier.version,
  );
  if (choice?.cached) return { location: join(snapshotRootOf(homeOf(invocation)), choice.cached) };

  const resolution = choice ? resolve(catalog, { name, namespace: choice.source.toLowerCase() }) : live;
  if (resolution.outcome === "unknown") {
    // OMP would go on to read its own skill of that name.
    catalog.assertNotWithheld(name);
    const withdrawn = catalog.whyMissing(specifier);
    if (withdrawn) throw withdrawn;
    return undefined;
  }
  if (resolution.outcome === "ambiguous") {
    const choices = resolution.choices.map((one) => `skill://${one.name}@${one.source.id}`);
    throw new SluiceError("conflict", `Several skills have that name. Read ${choices.join(" or ")}.`);
  }
  const { record } = await resolution.record.open(specifier.version);
  return { location: record.location, record };
}

/** The file that `skill://name/path` stands for. Nothing if it is no such address, or names no record of ours. */
export const fileAt = async (...args: Parameters<typeof locate>): Promise<string | undefined> =>
  (await locate(...args))?.file;

/** The same, with the record, unless it is a cached version that the conversation was given. */
export async function locate(address: string, workspace: Workspace, history: History) {
  // A skill may be named `forge:raw`, which only looks like a selector.
  const [, whole] = /^skill:\/\/([^/?#]+:\w+)$/i.exec(address) ?? [];
  const isName = whole && workspace.catalog.get(foldName(whole));
  const [, word, path = "", selector = ""] = ADDRESS.exec(isName ? `${address}/` : address) ?? [];
  const found = word && (await entryFileOf(word, workspace, history));
  if (!found) return undefined;
  const { location: entry, record } = found;
  const isEntry = path === "" || path.toLowerCase() === basename(entry).toLowerCase();
  const file = isEntry ? entry : join(dirname(entry), decodeURI(path));
  // A cache folder holds the siblings and shared files too.
  const root = snapshotRootOf(homeOf(workspace.invocation));
  const top = isInside(root, entry) ? join(root, relative(root, entry).split(sep)[0]!) : dirname(entry);
  if (!isInside(top, file)) throw new SluiceError("forbidden", "A skill:// path cannot leave the skill's folder.");
  // A host that knows no selectors takes one for part of the name.
  if (record) for (const one of [file, file + selector]) workspace.catalog.assertReadable(record, one);
  return { file: file + selector, record };
}
