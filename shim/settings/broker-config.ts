import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Layer, Mapping, readLayer } from "./layer.ts";
import { agentFoldersOf, expandPath, type Surroundings } from "./places.ts";

const FILE_NAMES = ["config.yml", "config.yaml", "config.json"];

function configFiles(surroundings: Surroundings): string[] {
  const { env, cwd } = surroundings;
  const named = env.CONTEXT_BROKER_CONFIG && expandPath(env.CONTEXT_BROKER_CONFIG, cwd);
  if (named && existsSync(named)) return [named];
  return agentFoldersOf(surroundings).flatMap(
    (folder) => FILE_NAMES.map((name) => join(folder, "context-broker", name)).find(existsSync) ?? [],
  );
}

const pathList = (value: string | undefined) => (value ? value.split(delimiter).filter(Boolean) : undefined);

/** The skill folders that pi-context-broker's files and variables name. */
export async function readBrokerConfig(surroundings: Surroundings): Promise<Layer> {
  const { env, cwd } = surroundings;
  const files = await Promise.all(configFiles(surroundings).map((path) => readLayer(path, cwd)));
  const listed = (key: string) => files.flatMap(({ values }) => values[key] ?? []);
  const skillRoots = [
    ...(pathList(env.CONTEXT_BROKER_ROOTS) ?? listed("skillRoots")),
    ...listed("extraSkillRoots"),
    ...(pathList(env.CONTEXT_BROKER_EXTRA_ROOTS) ?? []),
  ];
  const sources = listed("sources").filter((source) => Mapping.safeParse(source).data?.type === "filesystem");
  return {
    origin: files.map(({ origin }) => origin).join(" and ") || "the CONTEXT_BROKER variables",
    base: cwd,
    values: Object.fromEntries(Object.entries({ skillRoots, sources }).filter(([, list]) => list.length > 0)),
    stamps: Object.assign({}, ...files.map(({ stamps }) => stamps)),
    problems: files.flatMap(({ problems }) => problems),
  };
}
