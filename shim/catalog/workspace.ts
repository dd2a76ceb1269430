import { messageOf } from "../../shared/errors.ts";
import { type LoadedSettings, loadSettings } from "../settings/load.ts";
import { findLogin } from "../settings/login.ts";
import { homeOf, type Surroundings } from "../settings/places.ts";
import { Catalog } from "./catalog.ts";
import { type Finder, inFolders } from "./local/finders.ts";
import { LocalSource } from "./local/source.ts";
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
}

/** Reads settings only; sources do their work when asked. Aborting `signal` ends all that work. */
export async function openWorkspace(
  surroundings: Surroundings,
  signal: AbortSignal,
  hostSkills?: Finder,
): Promise<Workspace> {
  const settings = await loadSettings(surroundings);
  const problems = [...settings.problems];
  const home = homeOf(surroundings);
  const sources: Source[] = [];
  const addLocal = (id: string, namespace: string, finder: Finder) =>
    sources.push(new LocalSource({ id, namespace, finder, home, signal }));

  const { skillRoots } = settings.values;
  if (skillRoots.length > 0) addLocal("roots", "local", inFolders(skillRoots));
  if (hostSkills) addLocal("host", "local", hostSkills);
  for (const { id, namespace = id, roots } of settings.values.sources.filter(({ enabled }) => enabled)) {
    if (!sources.some((source) => source.id === id)) addLocal(id, namespace, inFolders(roots));
    else problems.push(`${settings.origins.sources}: the second source with the id "${id}" is ignored. Rename it.`);
  }
  try {
    const login = findLogin(surroundings);
    if (login) sources.push(new TeamSource(new TeamClient(login, signal), home, signal));
  } catch (error) {
    problems.push(messageOf(error));
  }
  return { surroundings, settings, catalog: new Catalog(sources), problems };
}

/** Takes up changed settings. The catalog keeps the sources that it was opened with. */
export async function reloadSettings(workspace: Workspace): Promise<void> {
  workspace.settings = await loadSettings(workspace.surroundings);
}
