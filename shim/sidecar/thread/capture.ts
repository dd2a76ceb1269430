import { createReadStream, existsSync, statSync, writeFileSync } from "node:fs";
import { SluiceError } from "../../../shared/errors.ts";
import { formatBytes, KiB } from "../../../shared/limits.ts";
import { redact } from "../../../shared/redaction/redact.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import { finishesWithin } from "../../waiting.ts";
import { SIDECAR_LIMITS } from "../limits.ts";
import { renderReceipt } from "../receipt.ts";
import type { Capture } from "../requests.ts";
import { loadEngine } from "../search/index-file.ts";
import { assertOutputSize, ingest } from "../store/ingest.ts";
import type { Context } from "./context.ts";

const READ_BYTES = 1024 * KiB;
/** A receipt waits this long for its index. A larger one is finished afterwards, and a search waits for it. */
const INDEX_WAIT_MS = 2000;

export interface Receipt {
  sourceId: string;
  text: string;
}

const summarize = (text: string): string => clip(oneLine(redact(text)), SIDECAR_LIMITS.inputSummaryChars);

export async function capture(request: Capture, pieces: AsyncIterable<Uint8Array>, context: Context): Promise<Receipt> {
  const { store, indexes, scope, policy, signal } = context;
  const { file } = request;
  if (file) assertOutputSize(statSync(file).size);
  // Compiles while the text is being redacted. If it fails, indexing says so.
  loadEngine().catch(() => {});

  let ingested!: Awaited<ReturnType<typeof ingest>>;
  const source = await store.add(async (path) => {
    ingested = await ingest(file ? createReadStream(file, { highWaterMark: READ_BYTES }) : pieces, path, signal);
    const { project, session } = scope;
    return { ...ingested.facts, tool: summarize(request.tool), input: summarize(request.input), project, session };
  });
  const { errors, redactions } = ingested;
  const text = renderReceipt(
    source,
    { ...request, outcome: request.outcome && summarize(request.outcome) },
    errors,
    redactions,
  );

  const indexed = indexes.withDatabase(source, () => {}).catch(() => {});
  if (!(await finishesWithin(indexed, INDEX_WAIT_MS))) indexed.then(() => store.enforce(policy)).catch(() => {});
  store.enforce(policy);
  if (policy.maxBytes > 0 && !existsSync(source.folder)) {
    throw new SluiceError(
      "too_large",
      `it does not fit under the sidecar's size cap of ${formatBytes(policy.maxBytes)}`,
    );
  }

  // The host's copy would keep the secrets on disk for good.
  if (file && redactions > 0)
    writeFileSync(file, `This output held secrets. Sluice keeps it, redacted, as ${source.id}.\n`);
  store.recordReturned(source, Buffer.byteLength(text));
  return { sourceId: source.id, text };
}
