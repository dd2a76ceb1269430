import { join } from "node:path";
import { lazily } from "../lib/lazily.ts";
import { PACKAGE_ROOT } from "../lib/package.ts";
import { consentPathsOf } from "../settings/consent.ts";
import type { LoadedSettings } from "../settings/load.ts";
import type { Login } from "../settings/login.ts";
import { homeOf } from "../settings/places.ts";
import type { Guard } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import { BUILTIN } from "./catalog.ts";
import { type Finder, inFolders, inPlainFolder } from "./local/finders.ts";
import { LocalSource, type LocalSourceOptions } from "./local/source.ts";
import { RouterCatalogs } from "./routers/source.ts";
import type { Source } from "./source.ts";
import type { Team } from "./team/team.ts";

const loadTeam = lazily(() => import("./team/team.ts"));
const loadRemote = lazily(() => import("./remote/source.ts"));

export interface OpenedSource {
  source: Source;
  /** The login that it comes with. */
  team?: Team;
}

/** A source that is yet to be opened. One whose `config` is the same as before need not be opened again. */
export interface SourcePlan {
  id: string;
  config: unknown;
  open(): Promise<OpenedSource>;
}

type LocalOptions = Omit<LocalSourceOptions, "id" | "namespace" | "home" | "signal">;

interface Setup {
  login?: Login;
  hostSkills?: Finder;
  signal: AbortSignal;
}

/** The sources that the settings ask for, in the order in which they get a name that several have. */
export function planSources(settings: LoadedSettings, { login, hostSkills, signal }: Setup): SourcePlan[] {
  const { values, invocation, project, brought, stamps } = settings;
  const { skillRoots, discoveryCatalogs, "selection.view": view, "usage.enabled": countsUse } = values;
  const home = homeOf(invocation);
  const agent = invocation.agent ?? invocation.host;
  const scan = {
    maxDepth: values["scan.maxDepth"],
    maxSkillBytes: values["scan.maxSkillBytes"],
    ignore: values["scan.ignore"],
  };
  /** What the guards depend on. When it changes, a guarded source is opened again. */
  const trust = [project.root, brought, consentPathsOf(invocation, project.folders).map((path) => stamps[path])];
  const broughtOf = (paths: string[]) => paths.filter((path) => brought.includes(path));
  const guardOfHost: Guard = (path) => (project.hasHostSkill(path) ? project.refusal(path) : undefined);
  const local = (id: string, namespace: string, options: LocalOptions, config?: unknown): SourcePlan => ({
    id,
    config: [config, options.guard && trust],
    open: async () => ({ source: new LocalSource({ id, namespace, ...options, home, signal }) }),
  });
  const folders = (roots: string[], limits: Parameters<typeof inFolders>[1]) => ({
    finder: inFolders(roots, limits),
    mirrored: roots,
    guard: broughtOf(roots).length > 0 ? project.guardOver(broughtOf(roots)) : undefined,
  });
  const configured = (source: Settings["sources"][number]): SourcePlan => {
    const { id } = source;
    if (source.type === "notion")
      return {
        id,
        config: source,
        open: async () => ({ source: new (await loadRemote()).RemoteSource(source, invocation, signal) }),
      };
    const { namespace = id, roots, requireAutoload } = source;
    const options = { ...folders(roots, { ...scan, ...source.scan }), requiresAutoload: requireAutoload };
    return local(id, namespace, options, [source, scan]);
  };

  // `skillRoots` joins the project's folders with the user's own, and a mirror must publish only the former.
  const mirrored = settings.layers.findLast((layer) => layer.values.skillRoots)?.values.skillRoots;
  const plans: (SourcePlan | false | undefined)[] = [
    skillRoots.length > 0 && local("roots", "local", { ...folders(skillRoots, scan), mirrored }, [skillRoots, scan]),
    hostSkills && local("host", "local", { finder: hostSkills, guard: guardOfHost }),
    discoveryCatalogs.length > 0 && {
      id: "catalogs",
      config: [discoveryCatalogs, trust],
      open: async () => ({ source: new RouterCatalogs(discoveryCatalogs, project, broughtOf(discoveryCatalogs)) }),
    },
    ...values.sources.filter(({ enabled }) => enabled).map(configured),
    login && {
      id: "team",
      config: [login, view, countsUse],
      async open() {
        const team = new (await loadTeam()).Team(login, home, signal, { view, countsUse, agent });
        return { source: team.source, team };
      },
    },
    local(BUILTIN, BUILTIN, { finder: inPlainFolder(join(PACKAGE_ROOT, "builtin-skills")) }),
  ];
  return plans.flatMap((plan) => plan || []);
}
