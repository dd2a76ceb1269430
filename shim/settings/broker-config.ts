// pi-context-broker's configuration file and variables.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Layer, mappingOf, mayExist, readLayer } from "./layer.ts";
import { agentFoldersOf, expandPath, type Invocation } from "./places.ts";
import { KEYS, type Settings } from "./schema.ts";

const FILE_NAMES = ["config.yml", "config.yaml", "config.json"];
const LISTS = ["skillRoots", "extraSkillRoots", "discoveryCatalogs", "extraDiscoveryCatalogs", "ruleRoots", "sources"];
const SCALARS = ["requireAutoload", "pathMode", "logPaths"];
const KNOWN = [...LISTS, ...SCALARS, "scan", "debug", "exposeBundlesAsSkills", "$schema"];
/** Where its defaults are not ours, they hold for those who have its file. */
const DEFAULTS: Partial<Settings> = {
  "activation.pathMode": "home-relative",
  "scan.ignore": ["dist", "build", "coverage"],
};

/** The file that holds, or would, in each folder that counts. */
function configFiles(invocation: Invocation): string[] {
  const { env, cwd, host } = invocation;
  const named = env.CONTEXT_BROKER_CONFIG && expandPath(env.CONTEXT_BROKER_CONFIG, cwd);
  if (named && mayExist(named)) return [named];
  const chosen = (["pi", "omp"] as const).find((name) => name === env.CONTEXT_BROKER_HOST?.toLowerCase());
  return agentFoldersOf({ ...invocation, host: chosen ?? host }).map((folder) => {
    const paths = FILE_NAMES.map((name) => join(folder, "context-broker", name));
    return (mayExist(dirname(paths[0]!)) && paths.find(mayExist)) || paths[0]!;
  });
}

function ruleRootsOf({ origin, values }: Layer): unknown[] {
  const given = [values.ruleRoots ?? []].flat();
  if (given.length === 0) return [join(dirname(origin), "rules")].filter(existsSync);
  return given.map((root) => (typeof root === "string" ? expandPath(root, dirname(origin)) : root));
}

const pathList = (value: string | undefined) => (value ? value.split(delimiter).filter(Boolean) : undefined);

export async function readBrokerConfig(invocation: Invocation): Promise<Layer> {
  const { env, cwd } = invocation;
  const files = await Promise.all(configFiles(invocation).map((path) => readLayer(path, cwd)));
  const found = files.filter(({ origin }) => mayExist(origin));
  const listed = (key: string) => files.flatMap(({ values }) => values[key] ?? []);
  const scalar = (key: string) => files.find(({ values }) => key in values)?.values[key];
  const paths = (key: string, extraKey: string, variable: string) => [
    ...(pathList(env[`CONTEXT_BROKER_${variable}`]) ?? listed(key)),
    ...listed(extraKey),
    ...(pathList(env[`CONTEXT_BROKER_EXTRA_${variable}`]) ?? []),
  ];

  const requireAutoload = env.CONTEXT_BROKER_REQUIRE_ENABLED || scalar("requireAutoload");
  const inheriting = (source: unknown) => {
    const fields = mappingOf(source);
    return fields?.type === "filesystem" ? { requireAutoload: requireAutoload ?? true, ...fields } : source;
  };
  const scan = files.toReversed().flatMap(({ values }) => Object.entries(mappingOf(values.scan) ?? {}));
  const lists = {
    skillRoots: paths("skillRoots", "extraSkillRoots", "ROOTS"),
    discoveryCatalogs: paths("discoveryCatalogs", "extraDiscoveryCatalogs", "DISCOVERY_CATALOGS"),
    ruleRoots: files.flatMap(ruleRootsOf),
    sources: listed("sources").map(inheriting),
  };
  const given = [
    ...Object.entries(lists).filter(([, list]) => list.length > 0),
    ...SCALARS.map((key) => [`activation.${key}`, key === "requireAutoload" ? requireAutoload : scalar(key)]),
    ...scan.map(([key, value]) => [`scan.${key}`, value]),
    ["activation.logFile", env.CONTEXT_BROKER_LOG_FILE || undefined],
  ];
  const strangers = files.flatMap(({ values }) => Object.entries(values).filter(([key]) => !KNOWN.includes(key)));
  return {
    origin: found.map(({ origin }) => origin).join(" and ") || "the CONTEXT_BROKER variables",
    base: cwd,
    values: Object.fromEntries(given.filter(([, value]) => value !== undefined)),
    defaults: found.length > 0 ? DEFAULTS : {},
    spellings: Object.fromEntries(SCALARS.map((key) => [`activation.${key}`, key])),
    stamps: Object.assign({}, ...files.map(({ stamps }) => stamps)),
    problems: files.flatMap(({ problems }) => problems),
    fault: files.find(({ fault }) => fault)?.fault,
    strangers: Object.fromEntries(strangers),
    canSet: KEYS.filter(
      (key) => LISTS.includes(key) || /^scan\./.test(key) || SCALARS.includes(key.replace("activation.", "")),
    ),
  };
}
