import { join } from "node:path";
import { messageOf } from "../../shared/errors.ts";
import { stampAt } from "../files.ts";
import { PACKAGE_ROOT } from "../package.ts";
import { type LoadedSettings, loadSettings } from "../settings/load.ts";
import { findLogin, type Login, loginPathOf } from "../settings/login.ts";
import { homeOf, type Surroundings } from "../settings/places.ts";
import { BUILTIN, Catalog } from "./catalog.ts";
import { type Finder, inFolders } from "./local/finders.ts";
import { LocalSource } from "./local/source.ts";
import { RouterCatalogs } from "./routers/source.ts";
import type { Source } from "./source.ts";
import { TeamClient } from "./team/client.ts";
import { TeamSource } from "./team/source.ts";

/** The settings and the catalog that hold in one working directory. */
export interface Workspace {
  surroundings: Surroundings;
  settings: LoadedSettings;
  catalog: Catalog;
  /** What is wrong with the settings or the login, each with its fix. */
  problems: string[];
  /** Whether a settings file or the login has changed since. */
  isStale(): boolean;
}

/**
 * Gives a way to open workspaces, which reads settings only; sources do their work when asked, until `signal` is
 * aborted. A source whose settings are the same as last time is kept, with what it has loaded.
 */
export function workspaceOpener(signal: AbortSignal, hostSkills?: Finder) {
  let kept = new Map<string, Source>();

  function openSources(
    { values, origins }: LoadedSettings,
    home: string,
    login: Login | undefined,
    problems: string[],
  ) {
    const sources = new Map<string, Source>();
    const add = (config: unknown, open: () => Source) => {
      const key = JSON.stringify(config);
      sources.set(key, kept.get(key) ?? open());
    };
    const scan = {
      maxDepth: values["scan.maxDepth"],
      maxSkillBytes: values["scan.maxSkillBytes"],
      ignore: values["scan.ignore"],
    };
    const addLocal = (
      id: string,
      namespace: string,
      finder: Finder,
      options: { requiresAutoload?: boolean; scan?: object } = {},
    ) =>
      add(
        [id, namespace, finder.origin, options],
        () => new LocalSource({ id, namespace, finder, home, signal, ...options }),
      );

    const { skillRoots, discoveryCatalogs, "selection.view": view } = values;
    if (skillRoots.length > 0) addLocal("roots", "local", inFolders(skillRoots, scan), { scan });
    if (hostSkills) addLocal("host", "local", hostSkills);
    if (discoveryCatalogs.length > 0) add(discoveryCatalogs, () => new RouterCatalogs(discoveryCatalogs));
    for (const { id, namespace = id, roots, ...source } of values.sources.filter(({ enabled }) => enabled)) {
      const options = { scan: { ...scan, ...source.scan }, requiresAutoload: source.requireAutoload };
      if (![...sources.values()].some((other) => other.id === id))
        addLocal(id, namespace, inFolders(roots, options.scan), options);
      else problems.push(`${origins.sources}: the second source with the id "${id}" is ignored. Rename it.`);
    }
    if (login) add([login, view], () => new TeamSource(new TeamClient(login, signal), home, signal, view));
    addLocal(BUILTIN, BUILTIN, inFolders([join(PACKAGE_ROOT, "builtin-skills")]));
    kept = sources;
    return [...sources.values()];
  }

  return async (surroundings: Surroundings): Promise<Workspace> => {
    const settings = await loadSettings(surroundings);
    const loginPath = loginPathOf(surroundings);
    const stamps = Object.entries({ ...settings.stamps, [loginPath]: stampAt(loginPath) });
    const problems = [...settings.problems];
    let login: Login | undefined;
    try {
      login = findLogin(surroundings);
    } catch (error) {
      problems.push(messageOf(error));
    }
    const catalog = new Catalog(openSources(settings, homeOf(surroundings), login, problems));
    const isStale = () => stamps.some(([path, stamp]) => stampAt(path) !== stamp);
    return { surroundings, settings, catalog, problems, isStale };
  };
}
