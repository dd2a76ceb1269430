// `/sluice views` and `/sluice view`. Neither calls the model.
import { plural } from "../../../../shared/text.ts";
import type { Catalog } from "../../../catalog/catalog.ts";
import { type ActiveView, activeViews, findView, poolOf } from "../../../catalog/views.ts";
import { section } from "../../../pipeline/diagnostics/status.ts";
import type { Host } from "../host/host.ts";
import type { Session } from "../host/session.ts";
import { chooseView, viewChoicesOf } from "../view-choice.ts";

const NO_VIEWS = "No source has Views. The team's come with `sluice login`.";

function describe(active: ActiveView, catalog: Catalog): string {
  const { source, view, origin, problem } = active;
  if (problem) return problem;
  const pool = poolOf(catalog, [active]);
  const count = Iterator.from(source.rows()).reduce((total, row) => total + Number(pool(row, source)), 0);
  const title = typeof view === "string" ? view : view.id === view.name ? view.name : `${view.name} (${view.id})`;
  return `${source.id}: ${title}, ${plural(count, "record")} to advertise from (${origin})`;
}

export async function listViews(catalog: Catalog, session: Session, command: string): Promise<string> {
  const active = await activeViews(catalog, viewChoicesOf(session));
  const sections = active.map(async ({ source, view: current }) => {
    const choose = `${command} view ${active.length > 1 ? `${source.id} ` : ""}`;
    const views = [...((await source.views.list().catch(() => [])) ?? []), { id: "all", name: "Everything" }];
    const currentId = typeof current === "string" ? current : current.id;
    return section(
      `Views of ${source.id}`,
      views.map(({ id, name }) => `${name}${id === currentId ? " (in use)" : ""}: ${choose}${id}`),
    );
  });
  return (await Promise.all(sections)).join("\n") || NO_VIEWS;
}

/** With no words, says which Views hold. Otherwise the words are `[source] view`. */
export async function useView(words: string[], catalog: Catalog, host: Host, session: Session): Promise<string> {
  const sources = catalog.hosted;
  if (sources.length === 0) return NO_VIEWS;
  if (words.length > 0) {
    const named = words.length > 1 ? sources.find(({ id }) => id.toLowerCase() === words[0]?.toLowerCase()) : undefined;
    const source = named ?? (sources.length === 1 ? sources[0] : undefined);
    if (!source)
      throw new Error(`Several sources have Views. Put one of these first: ${sources.map(({ id }) => id).join(", ")}.`);
    const wanted = words.slice(named ? 1 : 0).join(" ");
    await source.revalidate();
    const view = wanted.toLowerCase() === "default" ? null : findView(await source.views.list(), wanted);
    if (view === undefined)
      throw new Error(`${source.id} has no View "${wanted}", so nothing changed. See /sluice views.`);
    chooseView(host, source.id, typeof view === "string" ? view : (view?.id ?? null));
  }
  const active = await activeViews(catalog, viewChoicesOf(session));
  return section(
    "Views in use",
    active.map((one) => describe(one, catalog)),
  );
}
