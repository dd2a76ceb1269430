import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { decode } from "../../../shared/decode.ts";
import { sha256 } from "../../../shared/digest.ts";
import { assertWithinLimits, type SnapshotFile } from "../../../shared/records/snapshot.ts";
import { isExecutable } from "../../lib/executable.ts";
import { parseJson } from "../../lib/files.ts";
import { SourceError } from "../remote/errors.ts";
import { type Exported, Manifest, type Read } from "./protocol.ts";

const MANIFEST = ".ntn-skills.json";
const PINNED = ["scope", "snapshot_id", "version_id", "entrypoint", "ref"] as const;

function check(holds: unknown): asserts holds {
  if (!holds) throw new SourceError("SOURCE_INTEGRITY");
}

/** An export's files, once they are exactly those listed, of exactly the snapshot that was read. */
export function verifyExport(folder: string, exported: Exported, read: Read): SnapshotFile[] {
  const pins = (reply: Read | Exported) =>
    [reply.record.id, reply.record.kind, ...PINNED.map((key) => reply[key])].join();
  check(pins(exported) === pins(read) && read.entrypoint === read.record.entrypoint);
  assertWithinLimits(
    exported.files.length,
    exported.files.reduce((total, { bytes }) => total + bytes, 0),
  );

  const listed = new Map(exported.files.map((file) => [file.path, file]));
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  check(entries.length === exported.files.length);
  const files = entries.map((entry) => {
    const full = join(entry.parentPath, entry.name);
    const path = relative(folder, full).replaceAll(sep, "/");
    check(entry.isFile());
    const { size, mode } = statSync(full);
    check(size === listed.get(path)?.bytes);
    const bytes = readFileSync(full);
    check(sha256(bytes) === listed.get(path)?.hash);
    return { path, bytes, executable: isExecutable(full, mode) };
  });

  const [listing, entry] = [MANIFEST, read.entrypoint].map((path) => files.find((file) => file.path === path)?.bytes);
  const manifest = Manifest.safeParse(parseJson(listing ?? "")).data;
  check(manifest?.kind === read.record.kind && manifest.main === read.entrypoint);
  check(entry && decode(entry) === decode(Buffer.from(read.content)));
  return files.filter(({ path }) => path !== MANIFEST);
}
