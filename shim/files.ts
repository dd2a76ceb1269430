import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { decode } from "../shared/decode.ts";
import { newerFormat } from "../shared/errors.ts";

/** Readers see the old file or the new one and never a part, so sessions share files without a lock. */
export function writeAtomic(path: string, data: Uint8Array | string, mode = 0o600): void {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, data, { mode });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Where a write to `path` belongs. Unlike `realpath`, it follows a link to a file that is not there yet. */
function targetOf(path: string): string {
  // `stat` throws on a loop of links, which ends the recursion.
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** Writes a file that the user owns, keeping its permissions and any link to it. `newMode` is for a new file. */
export function writeUserFile(path: string, text: string, newMode?: number): void {
  const target = targetOf(path);
  const mode = existsSync(target) ? statSync(target).mode & 0o777 : undefined;
  // A rename would replace even a read-only file.
  if (mode !== undefined) accessSync(target, constants.W_OK);
  writeAtomic(target, text, mode ?? newMode);
  // The umask may have taken bits away.
  if (mode !== undefined) chmodSync(target, mode);
}

export const readText = (path: string): string => decode(readFileSync(path));

/** Nothing if the text is not JSON. */
export function parseJson(text: string | Uint8Array): unknown {
  try {
    return JSON.parse(typeof text === "string" ? text : decode(text));
  } catch {}
}

/** Differs once the file has been written or replaced. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

export function stampAt(path: string): string {
  const stats = existsSync(path) && statSync(path, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : "missing";
}

const Versioned = z.object({ format: z.int() });

export const formatOf = (stored: unknown): number | undefined => Versioned.safeParse(stored).data?.format;

/** One of Sluice's own JSON files, whose `format` key says which release's layout it has. */
export function storedJson<Shape extends z.ZodRawShape>(format: number, shape: Shape) {
  const schema = z.object(shape);
  type Value = z.infer<typeof schema>;
  return {
    /** Nothing if the file is missing or damaged. Throws if a later release wrote it. */
    read(path: string): Value | undefined {
      let json: unknown;
      try {
        json = JSON.parse(readText(path));
      } catch {
        return undefined;
      }
      const found = formatOf(json);
      if (found !== undefined && found > format) throw newerFormat(path, found, format);
      return found === format ? schema.safeParse(json).data : undefined;
    },
    write: (path: string, value: Value): void => writeAtomic(path, JSON.stringify({ format, ...value })),
  };
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
