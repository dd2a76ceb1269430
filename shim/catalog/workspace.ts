import { TEAM } from "../../shared/activation/lookup.ts";
import { messageOf } from "../../shared/errors.ts";
import { stampAt } from "../lib/files.ts";
import { type LoadedSettings, loadSettings } from "../settings/load.ts";
import { findLogin, type Login, loginPathOf } from "../settings/login.ts";
import type { Invocation } from "../settings/places.ts";
import { Catalog } from "./catalog.ts";
import type { Finder } from "./local/finders.ts";
import { type OpenedSource, planSources } from "./sources.ts";
import type { Team } from "./team/team.ts";

/** The settings and the catalog that hold in one working directory. */
export interface Workspace {
  invocation: Invocation;
  settings: LoadedSettings;
  catalog: Catalog;
  /** Absent without a login. */
  team?: Team;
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
  let kept = new Map<string, OpenedSource & { key: string }>();

  return async (given: Invocation): Promise<Workspace> => {
    const settings = await loadSettings(given);
    const { invocation } = settings;
    const loginPath = loginPathOf(invocation);
    const stamps = Object.entries({ ...settings.stamps, [loginPath]: stampAt(loginPath) });
    const problems = [...settings.problems];
    let login: Login | undefined;
    try {
      login = findLogin(invocation);
    } catch (error) {
      problems.push(messageOf(error));
    }

    const opened: typeof kept = new Map();
    for (const { id, config, open } of planSources(settings, { login, hostSkills, signal })) {
      const key = JSON.stringify([config]);
      const last = kept.get(id);
      if (opened.has(id))
        problems.push(`${settings.origins.sources}: the second source with the id "${id}" is ignored. Rename it.`);
      else opened.set(id, last?.key === key ? last : { key, ...(await open()) });
    }
    kept = opened;
    const sources = [...opened.values()].map(({ source }) => source);
    const team = opened.get(TEAM)?.team;
    const catalog = new Catalog(sources, team, invocation.cwd);
    const isStale = () => stamps.some(([path, stamp]) => stampAt(path) !== stamp);
    return { invocation, settings, catalog, team, problems, isStale };
  };
}

/** For a process that lasts. It opens a workspace anew only for another folder, or when its settings have changed. */
export function keptCurrent(open: (invocation: Invocation) => Promise<Workspace>): typeof open {
  let latest: Promise<Workspace | undefined> = Promise.resolve(undefined);
  return (wanted) => {
    const fits = ({ invocation, isStale }: Workspace) =>
      invocation.cwd === wanted.cwd && invocation.trustsProject === wanted.trustsProject && !isStale();
    const next = latest.then((last) => (last && fits(last) ? last : open(wanted)));
    latest = next.catch(() => undefined);
    return next;
  };
}
