import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderAt, type Item, itemsIn } from "../../catalog/local/walk.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { statOf, tryOr } from "../../lib/files.ts";
import { type Ask, digestOf } from "../../settings/consent.ts";
import { projectFilesOf } from "../../settings/load.ts";
import type { Project } from "../../settings/project.ts";
import { variableAsksOf } from "../../settings/project-variables.ts";

/** Where hosts look for a project's skills, such as `.agents/skills`, from the working directory up to its root. */
function hostFoldersOf(folder: string, project: Project): string[] {
  if (!project.has(folder)) return [];
  const here = readdirSync(folder).flatMap((name) => (name.startsWith(".") ? join(folder, name, "skills") : []));
  return [...here.filter(existsSync), ...hostFoldersOf(dirname(folder), project)];
}

/** The links at or under a path that wait for consent. None is followed out of the project. */
function linksUnder(top: string, project: Project, visited: Set<string>): Ask[] {
  function visit(item: Item): Ask[] {
    const ask = item.isLink && project.askFor(item.path);
    if (ask) return [ask];
    if (!item.isFolder || item.fault || !project.has(item.real) || visited.has(item.real)) return [];
    visited.add(item.real);
    // If it cannot be read, its source says so.
    return tryOr(() => itemsIn(item).flatMap(visit), []);
  }
  const ask = project.askFor(top);
  if (ask) return [ask];
  return statOf(top)?.isDirectory() ? visit(folderAt(top)) : [];
}

/** All that the project wants and the user has yet to allow. `hostSkills` are the entry files that a host has found. */
export async function findAsks({ settings, invocation, catalog }: Workspace, hostSkills: string[] = []) {
  const { project, brought } = settings;
  const hostPaths = [...hostFoldersOf(invocation.cwd, project), ...hostSkills.flatMap((one) => [one, dirname(one)])];
  const tops = [
    ...projectFilesOf(invocation, project),
    ...brought,
    ...hostPaths.filter((one) => project.hasHostSkill(one)),
  ];
  await catalog.routerFiles?.refresh();
  const visited = new Set<string>();
  const asks = [
    ...settings.asks,
    ...variableAsksOf(invocation),
    ...tops.filter((top) => project.has(top)).flatMap((top) => linksUnder(top, project, visited)),
    ...(catalog.routerFiles?.asks() ?? []),
  ];
  return [...new Map(asks.map((ask) => [`${digestOf(ask)} ${ask.folder}`, ask])).values()];
}
