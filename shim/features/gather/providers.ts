import { cutAt } from "../../../shared/selection/judge.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { showLocation } from "../../conversation/paths.ts";
import { type Provider, providerOf } from "./ask.ts";
import type { GatherCache } from "./cache.ts";
import { type Result, textResult } from "./results.ts";
import { outsideSources } from "./sources.ts";

const SKILLS_SHOWN = 5;

/** The sidecar, as far as gathering uses it. */
export interface Storage {
  /** Each hit's first line says where it is. */
  search(query: string): Promise<string[]>;
  /** Gives the id under which the text can be searched. */
  keep(text: string, query: string): Promise<string | undefined>;
}

const builtIn = (id: string, find: (query: string) => Promise<Result[]>): Provider => ({
  id,
  briefing: "{query}",
  isInstalled: true,
  ask: async (query) => ({ results: await find(query) }),
});

/** Everywhere that can be asked: the outside sources, then the catalog and the sidecar. */
export function providersOf(
  { catalog, settings: { values }, invocation }: Workspace,
  cache: GatherCache,
  storage?: Storage,
): Provider[] {
  async function inCatalog(query: string): Promise<Result[]> {
    await catalog.prepare();
    const matches = cutAt({ threshold: 0.2 })(catalog.search(query, SKILLS_SHOWN, catalog.isOffered));
    return matches.flatMap(({ item, score }) => {
      const text = `${item.description}\nRead ${showLocation(item, values["activation.pathMode"])}`;
      return textResult(`$${item.name}`, text, { confidence: Math.round(score * 100) / 100, source_type: item.kind });
    });
  }
  const inSidecar = async (query: string) =>
    ((await storage?.search(query)) ?? []).flatMap((hit) =>
      textResult(hit.split("\n", 1)[0]!, hit.slice(hit.indexOf("\n") + 1)),
    );

  const isOn = ({ id }: Provider) =>
    !values["gather.sources"].some((source) => source.id === id && source.enabled === false);
  return [
    ...outsideSources(values, invocation.env).map((source) => providerOf(source, invocation, cache)),
    ...[builtIn("catalog", inCatalog), ...(storage ? [builtIn("sidecar", inSidecar)] : [])].filter(isOn),
  ];
}
