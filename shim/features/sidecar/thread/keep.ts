import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import type { Kept } from "../requests.ts";
import { assertOutputSize, ingest } from "../store/ingest.ts";
import { recordBaseline } from "../store/savings.ts";
import { FILES, sourceId } from "../store/source.ts";
import { summarize } from "./capture.ts";
import type { Context } from "./context.ts";

/**
 * Stores an output that needs no receipt, and gives its id. Hundreds come at once and few are ever looked for,
 * so the first search builds their indexes, and the caller sweeps once at the end.
 */
export async function keep({ tool, input, file }: Kept, pieces: AsyncIterable<Uint8Array>, context: Context) {
  const { store, scope, signal } = context;
  if (file) assertOutputSize(statSync(file).size);
  const { source } = await store.add(async (folder) => {
    const { facts } = await ingest(file ? createReadStream(file) : pieces, join(folder, FILES.text), signal);
    const owned = { ...facts, project: scope.project, session: scope.session };
    return { meta: { ...owned, id: sourceId(owned), tool: summarize(tool), input: summarize(input) } };
  });
  recordBaseline(context, source, 0);
  return source.id;
}
