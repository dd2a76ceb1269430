// Pi and OMP load Sluice from the `extensions` list of their settings, unless their own installer has added it.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readJson } from "../../lib/files.ts";
import { PACKAGE_ROOT } from "../../lib/package.ts";
import { expandPath } from "../../settings/places.ts";
import { ompRootOf } from "../folders.ts";
import { type Changes, openConfig } from "../setup/config-file.ts";
import type { Edit, Job } from "../setup/edit.ts";

const PACKAGE_NAME = "pi-sluice";
/** Unlike the package's folder, this path still says whose it is after the package has moved. */
const ENTRY = join(PACKAGE_ROOT, "shim", "sluice.ts");
const REMOTE_SLUICE = /^(?:npm:pi-sluice(?:@|$)|(?:git:|https?:|ssh:).*[/:](?:pi-)?sluice(?:\.git)?(?:[@#].*)?$)/;

const OmpSettings = z.looseObject({ extensions: z.array(z.string()).nullish() });
const Package = z.union([z.string(), z.looseObject({ source: z.string() })]);
const PiSettings = OmpSettings.extend({ packages: z.array(Package).nullish() });
const Manifest = z.object({ name: z.literal(PACKAGE_NAME) });
const Plugins = z.object({ plugins: z.object({ [PACKAGE_NAME]: z.object({ enabled: z.literal(true) }) }) });

const holds = (path: string, schema: z.ZodType): boolean => schema.safeParse(readJson(path)).success;

/** Any installation's entry file or folder. Of a folder that is gone, only the name is left to go by. */
const isSluice = (path: string): boolean =>
  /[\\/]shim[\\/]sluice\.ts$/.test(path) ||
  (existsSync(path) ? holds(join(path, "package.json"), Manifest) : /[\\/](?:pi-)?sluice$/.test(path));

/** The change that leaves `wanted` as the list's only Sluice, where the first one was. */
function keepOnly<Item>(key: string, list: Item[], ours: Item[], wanted: Item | undefined): Changes {
  if (ours.length === 0) return wanted ? { [key]: [...list, wanted] } : {};
  const items = list.filter((item) => !ours.includes(item));
  if (wanted) items.splice(list.indexOf(ours[0]!), 0, wanted);
  return { [key]: items.length > 0 ? items : undefined };
}

const extensionsIn = (folder: string, list: string[]): string[] =>
  list.filter((path) => isSluice(expandPath(path, folder)));

export function editPi({ folder, remove }: Job): Edit {
  const { path, values, edited, unreadable } = openConfig(join(folder, "settings.json"), PiSettings);
  const [extensions, packages] = [values.extensions ?? [], values.packages ?? []];
  const sourceOf = (item: z.infer<typeof Package>) => (typeof item === "string" ? item : item.source);
  const isUsable = (source: string) => {
    const place = expandPath(source, folder);
    return REMOTE_SLUICE.test(source) || (existsSync(place) && realpathSync(place) === realpathSync(PACKAGE_ROOT));
  };

  const listed = extensionsIn(folder, extensions);
  const installed = packages.filter((item) => isUsable(sourceOf(item)) || isSluice(expandPath(sourceOf(item), folder)));
  // `pi update` looks after what `pi install` added, so that stays.
  const kept = remove ? undefined : installed.find((item) => isUsable(sourceOf(item)));
  const text = edited({
    ...keepOnly("packages", packages, installed, kept),
    ...keepOnly("extensions", extensions, listed, remove || kept ? undefined : ENTRY),
  });
  const wasThere = listed.length + installed.length > 0;
  return {
    files: [{ path, text, unreadable: unreadable(["comments", "trailing commas"]) }],
    wasThere,
    entry: kept ? sourceOf(kept) : ENTRY,
  };
}

export function editOmp({ invocation, folder, remove }: Job): Edit {
  const { root } = ompRootOf(invocation);
  // OMP takes over an older settings.json only while it has no config.yml, so making one would lose those settings.
  const files = ["config.yml", "config.yaml", "settings.json"].map((name) => join(folder, name));
  const { path, values, edited } = openConfig(files.find(existsSync) ?? files[0]!, OmpSettings);
  const extensions = values.extensions ?? [];
  const listed = extensionsIn(folder, extensions);

  const plugin = join(root, "plugins", "node_modules", PACKAGE_NAME);
  // Listed as well, it would be loaded twice.
  const isPlugin = existsSync(plugin) && holds(join(root, "plugins", "omp-plugins.lock.json"), Plugins);
  return {
    files: [{ path, text: edited(keepOnly("extensions", extensions, listed, remove || isPlugin ? undefined : ENTRY)) }],
    wasThere: listed.length > 0,
    entry: isPlugin ? plugin : ENTRY,
    notes: isPlugin ? [`OMP loads Sluice as a plugin, which \`omp plugin uninstall ${PACKAGE_NAME}\` removes.`] : [],
  };
}
