import { messageOf } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import { UNREADABLE_VIEW } from "../settings/fail-safe.ts";
import type { Catalog, Filter } from "./catalog.ts";
import type { HostedSource, Source, Summary, View } from "./source.ts";

/** By source id, the View that a session has chosen. */
export type ViewChoices = ReadonlyMap<string, string>;

export interface ActiveView {
  source: HostedSource;
  view: View | "all" | "none";
  origin: string;
  includes(row: Summary): boolean;
  problem?: string;
}

const plain = (text: string): string => foldName(text).replaceAll("-", "");

/** Takes an id, a URL whose `v` is one, or a name that only one View has. */
export function findView(views: View[], text: string): View | "all" | undefined {
  const wanted = plain(URL.parse(text)?.searchParams.get("v") ?? text);
  const [named, namesake] = views.filter(({ name }) => plain(name) === wanted);
  return (
    views.find(({ id }) => id === text) ??
    views.find(({ id }) => plain(id) === wanted) ??
    (wanted === "all" ? "all" : namesake ? undefined : named)
  );
}

export async function activeView(source: HostedSource, chosen: string | undefined): Promise<ActiveView> {
  const { views } = source;
  const wanted = chosen ?? views.configured;
  let origin = chosen ? "this session" : "your settings";
  if (wanted === UNREADABLE_VIEW) origin = "settings that cannot be read";
  try {
    let view: ActiveView["view"] | undefined;
    if (wanted === UNREADABLE_VIEW) view = (await views.list()).length > 0 ? "none" : "all";
    else if (wanted) view = findView(await views.list(), wanted);
    else ({ view, origin } = await views.fallback());
    if (!view) throw new Error(`It has no View "${wanted}", which ${origin} chose. See /sluice views.`);
    const includes = typeof view === "string" ? () => view === "all" : await views.filterOf(view);
    return { source, view, origin, includes };
  } catch (error) {
    // Another View in its place would give the model skills that the user meant to leave out.
    const hasRecords = source.status().records > 0;
    const problem = hasRecords ? `Nothing from ${source.id} is advertised. ${messageOf(error)}` : undefined;
    return { source, view: "none", origin, includes: () => false, problem };
  }
}

export const activeViews = (catalog: Catalog, choices: ViewChoices): Promise<ActiveView[]> =>
  Promise.all(catalog.hosted.map((source) => activeView(source, choices.get(source.id))));

/** What automatic selection may pick from. */
export function poolOf({ isOffered }: Catalog, active: ActiveView[]): Filter {
  const bySource = new Map<Source, ActiveView["includes"]>(active.map(({ source, includes }) => [source, includes]));
  return (row, source) => isOffered(row, source) && (bySource.get(source)?.(row) ?? true);
}
