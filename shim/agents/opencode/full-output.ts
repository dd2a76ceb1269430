// The files in which OpenCode keeps an output that it has cut.
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { MiB } from "../../../shared/limits.ts";
import { statOf, tryOr } from "../../lib/files.ts";
import { pathsIn } from "../../lib/leftovers.ts";
import type { Fields } from "./messages.ts";

const TWIN = { withinMs: 10_000, maxBytes: MiB };

/** Any tool can name any file as its full output, and only OpenCode's own may be changed. */
export function fullOutputOf({ outputPath: file }: Fields = {}): string | undefined {
  return typeof file === "string" && basename(dirname(file)) === "tool-output" && statOf(file)?.isFile()
    ? file
    : undefined;
}

/** If a command ends while OpenCode is starting its file, OpenCode writes the end again, and names only that second file. */
export function twinsOf(file: string): string[] {
  const { mtimeMs = 0, size = Infinity } = statOf(file) ?? {};
  if (size > TWIN.maxBytes) return [];
  return pathsIn(dirname(file)).filter((other) => {
    const stat = other === file ? undefined : statOf(other);
    if (!stat || stat.size > TWIN.maxBytes || Math.abs(stat.mtimeMs - mtimeMs) > TWIN.withinMs) return false;
    return tryOr(() => readFileSync(other).subarray(-size).equals(readFileSync(file)), false);
  });
}
