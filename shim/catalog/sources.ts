import { join } from "node:path";
import { lazily } from "../lazily.ts";
import { PACKAGE_ROOT } from "../package.ts";
import type { Login } from "../settings/login.ts";
import { homeOf, type Surroundings } from "../settings/places.ts";
import type { Settings } from "../settings/schema.ts";
import { BUILTIN } from "./catalog.ts";
import { type Finder, inFolders } from "./local/finders.ts";
import { LocalSource } from "./local/source.ts";
import type { Source } from "./source.ts";

const loadTeam = lazily(() => import("./team/source.ts"));
const loadRemote = lazily(() => import("./remote/open.ts"));
const loadRouters = lazily(() => import("./routers/source.ts"));

/** A source that is yet to be opened. One whose `config` is the same as before need not be opened again. */
export interface SourcePlan {
  id: string;
  config: unknown;
  open(): Promise<Source>;
}

interface Setup {
  surroundings: Surroundings;
  login?: Login;
  hostSkills?: Finder;
  signal: AbortSignal;
}

/** The sources that the settings ask for, in the order in which they speak for a name. */
export function planSources(values: Settings, { surroundings, login, hostSkills, signal }: Setup): SourcePlan[] {
  const { skillRoots, discoveryCatalogs, "selection.view": view, "usage.enabled": countsUse } = values;
  const home = homeOf(surroundings);
  const scan = {
    maxDepth: values["scan.maxDepth"],
    maxSkillBytes: values["scan.maxSkillBytes"],
    ignore: values["scan.ignore"],
  };
  const local = (
    id: string,
    namespace: string,
    finder: Finder,
    config?: unknown,
    requiresAutoload?: boolean,
  ): SourcePlan => ({
    id,
    config,
    open: async () => new LocalSource({ id, namespace, finder, requiresAutoload, home, signal }),
  });
  const configured = (source: Settings["sources"][number]): SourcePlan => {
    if (source.type === "notion") {
      return {
        id: source.id,
        config: source,
        open: async () => (await loadRemote()).openRemoteSource(source, surroundings, signal),
      };
    }
    const { id, namespace = id, roots, requireAutoload } = source;
    return local(id, namespace, inFolders(roots, { ...scan, ...source.scan }), [source, scan], requireAutoload);
  };

  const plans: (SourcePlan | false | undefined)[] = [
    skillRoots.length > 0 && local("roots", "local", inFolders(skillRoots, scan), [skillRoots, scan]),
    hostSkills && local("host", "local", hostSkills),
    discoveryCatalogs.length > 0 && {
      id: "catalogs",
      config: discoveryCatalogs,
      open: async () => new (await loadRouters()).RouterCatalogs(discoveryCatalogs),
    },
    ...values.sources.filter(({ enabled }) => enabled).map(configured),
    login && {
      id: "team",
      config: [login, view, countsUse],
      open: async () => new (await loadTeam()).TeamSource(login, home, signal, { view, countsUse }),
    },
    local(BUILTIN, BUILTIN, inFolders([join(PACKAGE_ROOT, "builtin-skills")])),
  ];
  return plans.flatMap((plan) => plan || []);
}
