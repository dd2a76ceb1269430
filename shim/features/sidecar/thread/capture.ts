import { createReadStream, existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SluiceError } from "../../../../shared/errors.ts";
import { formatBytes, KiB } from "../../../../shared/limits.ts";
import { redact } from "../../../../shared/redaction/redact.ts";
import { clip, oneLine } from "../../../../shared/text.ts";
import { SIDECAR_LIMITS } from "../limits.ts";
import { renderReceipt } from "../receipt.ts";
import type { Capture } from "../requests.ts";
import { loadEngine } from "../search/index-file.ts";
import { assertOutputSize, ingest } from "../store/ingest.ts";
import { recordBaseline, recordReturned } from "../store/savings.ts";
import { FILES, sourceId } from "../store/source.ts";
import type { Context } from "./context.ts";

const READ_BYTES = 1024 * KiB;
/** The receipt of a larger output does not wait for its index, which is written while the model reads. */
const INDEXED_AT_ONCE_BYTES = 1024 * KiB;

export interface Receipt {
  sourceId: string;
  text: string;
}

export const summarize = (text: string): string => clip(oneLine(redact(text)), SIDECAR_LIMITS.inputSummaryChars);

export async function capture(request: Capture, pieces: AsyncIterable<Uint8Array>, context: Context): Promise<Receipt> {
  const { store, indexes, scope, policy, signal } = context;
  const { file } = request;
  if (file) assertOutputSize(statSync(file).size);
  // Compiles while the text is being redacted. If it fails, indexing says so.
  loadEngine().catch(() => {});

  const { source, text, redactions } = await store.add(async (folder) => {
    const output = file ? createReadStream(file, { highWaterMark: READ_BYTES }) : pieces;
    const { facts, redactions } = await ingest(output, join(folder, FILES.text), signal);
    const owned = { ...facts, project: scope.project, session: scope.session };
    const meta = { ...owned, id: sourceId(owned), tool: summarize(request.tool), input: summarize(request.input) };
    const told = { ...request, outcome: request.outcome && summarize(request.outcome) };
    return { meta, redactions, text: await renderReceipt({ ...meta, folder }, told, redactions, signal) };
  });

  const mayNotFit = policy.maxBytes > 0 && source.bytes * 3 > policy.maxBytes;
  const indexed = (written: Promise<void>) => written.then(() => store.enforce(policy));
  if (source.bytes <= INDEXED_AT_ONCE_BYTES || mayNotFit) {
    await indexed(indexes.write(source));
  } else {
    store.enforce(policy);
    indexed(indexes.writeInTurn(source)).catch(() => {});
  }
  if (mayNotFit && !existsSync(source.folder)) {
    const cap = formatBytes(policy.maxBytes);
    throw new SluiceError("too_large", `it does not fit under the sidecar's size cap of ${cap}`);
  }

  // The host's copies would keep the secrets on disk for good.
  for (const copy of redactions > 0 ? (request.copies ?? []) : []) {
    writeFileSync(copy, `This output held secrets. Sluice keeps it, redacted, as ${source.id}.\n`);
  }
  recordBaseline(context, source, request.hostBytes ?? 0);
  if (request.hostBytes) recordReturned(context, source, Buffer.byteLength(text));
  return { sourceId: source.id, text };
}
