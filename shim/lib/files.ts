import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { decode } from "../../shared/decode.ts";
import { newerFormat } from "../../shared/errors.ts";
import { isWindows, renameWhenFree } from "./windows.ts";

type Content = Uint8Array | string;

/** For a question whose failure is an answer too, as when a file is missing or cannot be read. */
export function tryOr<T, Fallback = T>(work: () => T, fallback: Fallback): T | Fallback {
  try {
    return work();
  } catch {
    return fallback;
  }
}

/** Nothing if it is not there, or cannot be reached. */
export const statOf = (path: string) => tryOr(() => statSync(path, { throwIfNoEntry: false }), undefined);

export const rename = (from: string, to: string): void => (isWindows() ? renameWhenFree : renameSync)(from, to);

function writeThrough(temporary: string, path: string, data: Content, options: { mode: number; flush?: boolean }) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, data, options);
    rename(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Readers see the old file or the new one and never a part, so sessions share files without a lock. */
export function writeAtomic(path: string, data: Content, mode = 0o600): void {
  writeThrough(join(dirname(path), `.${randomUUID()}.tmp`), path, data, { mode });
}

const LEFTOVER = /^\.sluice-(\d+)-[0-9a-f-]{36}\.tmp$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes the temporary files of processes that were killed during a `writeDurable`. */
export function removeLeftovers(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = LEFTOVER.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(join(folder, name), { force: true });
  }
}

function flushFolder(folder: string): void {
  const handle = openSync(folder, "r");
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/** `writeAtomic` for a file that cannot be fetched again. It waits for the disk, so a power cut leaves it whole too. */
export function writeDurable(path: string, data: Content, mode = 0o600): void {
  const folder = dirname(path);
  writeThrough(join(folder, `.sluice-${process.pid}-${randomUUID()}.tmp`), path, data, { mode, flush: true });
  try {
    removeLeftovers(folder);
    flushFolder(folder);
  } catch {
    // The file is in place. Windows and some network drives cannot flush a folder.
  }
}

/** Where a write to `path` belongs. Unlike `realpath`, it follows a link to a file that is not there yet. */
export function targetOf(path: string): string {
  // `stat` throws on a loop of links, which ends the recursion.
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  if (dirname(path) === path) return path;
  const parent = targetOf(dirname(path));
  const entry = join(parent, basename(path));
  const isLink = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(parent, readlinkSync(entry))) : entry;
}

/** Writes a file that the user owns, keeping its permissions and any link to it. `newMode` is for a new file. */
export function writeUserFile(path: string, text: string, newMode?: number): void {
  const target = targetOf(path);
  const mode = existsSync(target) ? statSync(target).mode & 0o777 : undefined;
  // A rename would replace even a read-only file.
  if (mode !== undefined) accessSync(target, constants.W_OK);
  writeDurable(target, text, mode ?? newMode);
  // The umask may have taken bits away.
  if (mode !== undefined) chmodSync(target, mode);
}

export const readText = (path: string): string => decode(readFileSync(path));

/** Nothing if the text is not JSON. */
export const parseJson = (text: string | Uint8Array): unknown =>
  tryOr(() => JSON.parse(typeof text === "string" ? text : decode(text)), undefined);

/** Nothing if the file is missing, or is not JSON. */
export const readJson = (path: string): unknown => tryOr(() => JSON.parse(readText(path)), undefined);

/** Differs once the file has been written or replaced. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

export function stampAt(path: string): string {
  const stats = statOf(path);
  return stats ? stampOf(stats) : "missing";
}

/** For a schema that checks only a few values, where compiling it would take longer than it saves. */
export const UNCOMPILED = { jitless: true };

/** It has no schema, which would bring zod to all that use this file. */
export function formatOf(stored: unknown): number | undefined {
  const { format } = Object(stored);
  return Number.isSafeInteger(format) ? format : undefined;
}

/**
 * One of Sluice's own JSON files, whose `format` key says which release's layout it has.
 * For one that cannot be fetched again, `write` is `writeDurable`.
 */
export function storedJson<Shape extends z.ZodRawShape>(format: number, shape: Shape, write = writeAtomic) {
  const schema = z.object(shape);
  type Value = z.infer<typeof schema>;
  return {
    /** Nothing if the file is missing or damaged. Throws if a later release wrote it. */
    read(path: string): Value | undefined {
      const json = readJson(path);
      const found = formatOf(json);
      if (found !== undefined && found > format) throw newerFormat(path, found, format);
      return found === format ? schema.safeParse(json, UNCOMPILED).data : undefined;
    },
    write: (path: string, value: Value): void => write(path, JSON.stringify({ format, ...value })),
  };
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

export const withSlashes = (path: string): string => path.replaceAll(sep, "/");
