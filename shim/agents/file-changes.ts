import { existsSync } from "node:fs";
import { join } from "node:path";
import type { FileChange } from "../features/sidecar/marker-guard.ts";
import { expandPath } from "../settings/places.ts";

const TOOLS = ["write", "edit", "apply_patch", "ast_edit"];
const PATH_KEYS = ["path", "_path", "paths", "rename"];
/** The line that names a file in OMP's one-text edits: `hashline`, its older form, `apply_patch` and `sloppy`. */
const HEADER =
  /^[ \t]*(?:\[(.+)#[0-9a-f]{4}\]|¶+(.+)#[0-9a-f]{4}|\*\*\* (?:Add|Update|Delete) File: (.+)|<SM:EDIT [^>\n]*?path=("[^"\n]+"|'[^'\n]+'))/gim;

const textsIn = (value: unknown): string[] =>
  typeof value === "string"
    ? [value]
    : Object.entries(value ?? {}).flatMap(([key, inner]) => (PATH_KEYS.includes(key) ? [] : textsIn(inner)));

/** OMP, and Pi before 1.11, drop a leading `@`. It stays where it starts a name that exists, such as `@types`. */
export function toolPathOf(path: string, cwd: string): string {
  const name = /^@[\w-][^\\/]*/.exec(path)?.[0];
  return expandPath(name && existsSync(join(cwd, name)) ? path : path.replace(/^@/, ""), cwd);
}

/** What a call of one of the host's own writing tools is about to change, in whichever form it has. */
export function changesIn(tool: string, input: Record<string, unknown>, cwd: string): FileChange[] {
  // Writing to this address calls an indirect tool, which then comes here under its own name.
  if (!TOOLS.includes(tool) || /^xd:\/\//i.test(String(input.path))) return [];
  const change = (name: unknown, text: string): FileChange => ({
    path: typeof name === "string" ? toolPathOf(name.trim().replace(/^["']|["']$/g, ""), cwd) : undefined,
    text,
  });

  const patch = tool !== "write" && (input.input ?? input._input);
  if (typeof patch !== "string") {
    const text = textsIn(input).join("\n");
    return [input.path ?? input._path ?? input.paths].flat().map((name) => change(name, text));
  }
  const headers = [...patch.matchAll(HEADER)];
  return [
    change(input.path, patch.slice(0, headers[0]?.index)),
    ...headers.map((header, at) =>
      change(header.slice(1).find(Boolean), patch.slice(header.index + header[0].length, headers[at + 1]?.index)),
    ),
  ];
}
