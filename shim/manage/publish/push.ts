import { SluiceError } from "../../../shared/errors.ts";
import { LAYOUT_FILE } from "../../../shared/records/layout.ts";
import { findTables } from "../../catalog/notion/listing.ts";
import { NotionRemote } from "../../catalog/notion/remote.ts";
import { planWrite } from "../../catalog/notion/write.ts";
import { SourceError } from "../../catalog/remote/errors.ts";
import { idIn } from "../../catalog/remote/remote.ts";
import { RemoteSource } from "../../catalog/remote/source.ts";
import { refreshOrThrow } from "../../catalog/status.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { surveyTree } from "./survey.ts";

const refusal = (message: string) => new SluiceError("invalid_request", message);

function chooseSource({ catalog }: Workspace, id: string | undefined): [RemoteSource, NotionRemote] {
  const all = catalog.sources.filter((source) => source instanceof RemoteSource);
  const [source, another] = all.filter((one) => !id || one.id === id);
  if (!source || another)
    throw refusal(
      `Say which Notion source with --source. This machine has: ${all.map((one) => one.id).join(", ") || "none"}.`,
    );
  if (source.remote instanceof NotionRemote) return [source, source.remote];
  throw refusal(`${source.id} is read through its own command, and the protocol has no writes. Use that command.`);
}

/** Works out exactly which page a folder is to be written to. It never guesses. */
export async function planPush(
  dir: string,
  target: { source?: string; page?: string; includeIgnored?: boolean },
  workspace: Workspace,
) {
  const [source, { api, database }] = chooseSource(workspace, target.source);
  const { candidates, refused, warnings, shared } = await surveyTree(dir, { includeIgnored: target.includeIgnored });
  const [record, another] = candidates;
  if (refused[0]) throw refusal(`${refused[0].path}: ${refused[0].message}`);
  const leftOut = warnings.filter(({ check }) => !check).map(({ path, message }) => `${path}: ${message}`);
  if (!record && leftOut[0]) throw refusal(leftOut[0]);
  if (!record || another) throw refusal(`${dir} holds several records. Give the folder of one.`);
  if (shared) throw refusal(`A page cannot hold ${shared[0]}, which is outside the skill's folder. Move it in.`);

  await refreshOrThrow(source);
  const rows = [...source.rows()];
  const page = target.page ? rows.find(({ id }) => id === idIn(target.page ?? "")) : undefined;
  if (target.page && !page)
    throw refusal(`${source.id} has no page ${target.page}. \`sluice show NAME@${source.id}\` gives a page's id.`);
  const namesake = rows.find(({ name, id }) => name === record.name && id !== page?.id);
  if (namesake) throw refusal(`${source.id} already has ${record.name}. To replace it, give --page ${namesake.id}.`);
  if (!page && source.status().isPartial) throw new SourceError("CATALOG_INCOMPLETE");
  const [table, otherTable] = page ? [page.table] : (await findTables(api, database)).tables;
  if (!table || otherTable)
    throw refusal(`${source.id} does not name exactly one data source. Give its id as the source's \`database\`.`);

  // A page has no siblings.
  const files = record.files().filter(({ path }) => path !== LAYOUT_FILE);
  const write = { name: record.name, files, table, pageId: page?.id, rows };
  const { preview, apply } = await planWrite(api, write);
  // The refresh gives this machine's agents the page on their next prompt.
  return { preview: { ...preview, source: source.id, leftOut }, apply: () => apply().finally(() => source.refresh()) };
}
