import { homedir } from "node:os";
import { basename, join, relative } from "node:path";
import { sha256 } from "../../shared/digest.ts";
import type { CatalogRecord } from "../catalog/record.ts";
import type { Workspace } from "../catalog/workspace.ts";
import { isInside } from "../lib/files.ts";
import type { Settings } from "../settings/schema.ts";

export type PathMode = Settings["activation.pathMode"];

export const pathModeOf = ({ settings }: Workspace): PathMode => settings.values["activation.pathMode"];

export function showPath(path: string, mode: PathMode): string {
  if (mode === "hash") return `sha256:${sha256(path).slice(0, 16)}`;
  if (mode === "basename") return basename(path);
  return mode === "home-relative" && isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

export const hidesPaths = (mode: PathMode): boolean => mode === "hash" || mode === "basename";

/** What the model is to read. A mode that hides the path leaves it an address that Sluice resolves. */
export const showLocation = ({ name, source, location }: CatalogRecord, mode: PathMode): string =>
  hidesPaths(mode) ? `skill://${name}@${source.id}/${basename(location)}` : showPath(location, mode);

/** An address alone does not say where a skill's scripts are. Nothing in a mode that hides paths. */
export const locationNote = (address: string, file: string, mode: PathMode): string | undefined =>
  hidesPaths(mode) ? undefined : `The location of ${address} is ${showPath(file, mode)}`;
