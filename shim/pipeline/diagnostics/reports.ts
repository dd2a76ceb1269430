// What `/sluice` and `/context-broker` show of the catalog.

import { existsSync } from "node:fs";
import { parseReference } from "../../../shared/activation/references.ts";
import { targetOf } from "../../../shared/activation/targets.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { complete } from "../../catalog/complete.ts";
import { fullToken, resolve, shortToken } from "../../catalog/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { describeFailure, describeSource } from "../../catalog/status.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { showPath } from "../../conversation/paths.ts";
import { membersOf } from "../../features/activation/members.ts";
import { resolverOf } from "../../features/activation/resolver.ts";
import { ruleRootsOf, rulesOf } from "../../features/activation/rule-files.ts";
import type { Check } from "./diagnose.ts";
import { section } from "./status.ts";

const FOUND_SHOWN = 20;
const INJECTS = { skill: "full-file", router: "member-index", prompt: "full-file, each time it is named" };
const TITLES: Record<string, string> = { settings: "Config diagnostics", collisions: "Namespace collisions" };

const lineOf = (catalog: Catalog) => (record: CatalogRecord) =>
  `${shortToken(catalog, record)} [${record.kind}, ${record.source.id}] ${clip(oneLine(record.description), 100)}`;

const presence = ({ settings }: Workspace, paths: string[]) =>
  paths.map(
    (path) => `${existsSync(path) ? "ok" : "missing"} ${showPath(path, settings.values["activation.pathMode"])}`,
  );

export const renderSources = ({ catalog }: Workspace): string =>
  section(
    "Sources",
    catalog.sources.map((source) => {
      const status = source.status();
      const state = status.failure ? `unavailable (${status.failure.code}). ${describeFailure(status)}` : "ready";
      return `${describeSource(source)}: ${state}`;
    }),
  );

export function renderRoots(workspace: Workspace): string {
  const { skillRoots, sources } = workspace.settings.values;
  const roots = [...skillRoots, ...sources.flatMap((source) => ("roots" in source ? source.roots : []))];
  return [
    section("Skill folders", presence(workspace, roots)),
    section("Rule folders", presence(workspace, ruleRootsOf(workspace))),
  ].join("\n");
}

export function renderCatalogs(workspace: Workspace): string {
  const { catalog, settings } = workspace;
  const routers = catalog
    .records(({ kind }) => kind === "router")
    .take(FOUND_SHOWN)
    .map(lineOf(catalog))
    .toArray();
  return [
    section("Catalog files", presence(workspace, settings.values.discoveryCatalogs)),
    section("Routers", routers),
  ].join("\n");
}

/** By name first, as the menu would, then by what the ranker makes of the words. */
export function renderFind({ catalog }: Workspace, query: string): string {
  const byName = complete(catalog, `$${query.replace(/^\$/, "")}`);
  const byWords = catalog.search(query, FOUND_SHOWN, () => true).map(({ item }) => item);
  const lines = new Set([...byName.slice(0, FOUND_SHOWN), ...byWords].map(lineOf(catalog)));
  return section(`Records for "${oneLine(query)}"`, [...lines].slice(0, FOUND_SHOWN));
}

export async function renderExplanation(workspace: Workspace, word: string): Promise<string> {
  const { catalog, settings } = workspace;
  const specifier = parseReference(word.replace(/\s+/g, "-"));
  const resolution = specifier && resolve(catalog, specifier);
  if (resolution?.outcome === "ambiguous")
    return section("It is ambiguous between", resolution.choices.map(lineOf(catalog)));
  if (resolution?.outcome !== "found")
    return `Nothing has that name, so in a prompt it stays text.\n${renderFind(workspace, word)}`;

  const { record, shadowed } = resolution;
  const { rules } = await rulesOf(workspace);
  const loadsIt = (target: CatalogRecord | string) =>
    typeof target !== "string" && fullToken(target) === fullToken(record);
  const facts = {
    kind: record.kind,
    source: record.version ? `${record.source.id}, version ${record.version}` : record.source.id,
    description: record.description,
    path: showPath(record.location, settings.values["activation.pathMode"]),
    inject: INJECTS[record.kind],
    advertised: catalog.isOffered(record, record.source) ? "when it fits" : "never",
    autoload: record.autoload ? "enabled" : "off",
    aliases: record.aliases?.join(", "),
    tags: record.tags?.join(", "),
    members: (await membersOf(record, catalog)).map(({ name, code }) => (code ? `${name} (${code})` : name)).join(", "),
    rules: rules
      .filter(({ inject, isOwn }) => inject.some((name) => loadsIt(targetOf(name, resolverOf(workspace), isOwn))))
      .map(({ id }) => id)
      .join(", "),
    shadows: shadowed && shortToken(catalog, shadowed),
  };
  return section(
    shortToken(catalog, record),
    Object.entries(facts).flatMap(([key, value]) => (value ? `${key}: ${value}` : [])),
  );
}

export function renderChecks(checks: Check[]): string {
  const line = ({ topic, status, message }: Check) =>
    `${TITLES[topic] ?? topic.replace(/^./, (first) => first.toUpperCase())}: ${status}, ${oneLine(message)}`;
  return checks.map(line).join("\n");
}
