// OpenCode's permission to enter a folder covers writing too, and we mean to grant only reading.
import { homedir } from "node:os";
import { isInside } from "../../lib/files.ts";
import { expandPath } from "../../settings/places.ts";
import type { ToolCall } from "./tool-calls.ts";

/** The commands that write, among those for which OpenCode asks about a folder outside the project. */
const WRITERS = ["rm", "mv", "cp", "mkdir", "touch", "chmod", "chown"];
const TOKEN = /[;&|()`\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()`"'])+/g;
const MOVE = /^\*\*\* Move to: (.+)$/gm;

/** The words of each simple command, without their quotes. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(TOKEN)) {
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else commands.at(-1)!.push(token.replace(/["']/g, "").replace(/^\$(?:HOME\b|\{HOME\})/, () => homedir()));
  }
  return commands;
}

function writtenBy(line: string, start: string): string[] {
  let cwd = start;
  return commandsIn(line).flatMap((words) => {
    const at = words.findIndex((word) => !/^(?:\w+=.*|[{!]|if|then|else|do)$/.test(word));
    const [name = "", ...args] = words.slice(at);
    const paths = args.filter((arg) => !/^-|^\d*[<>]/.test(arg)).map((arg) => expandPath(arg, cwd));
    if (name === "cd" || name === "pushd") cwd = paths[0] ?? homedir();
    const isCopy = name === "cp" && !args.some((arg) => /^-(?:\w*t|-target)/.test(arg));
    return isCopy ? paths.slice(-1) : WRITERS.includes(name) ? paths : [];
  });
}

/** Why a call is refused, if it would change the cache of skills. */
export function refusalToChange(
  cache: string,
  { tool, input, changes = [] }: ToolCall,
  cwd: string,
): string | undefined {
  const moved = tool === "edit" ? [...String(input.input).matchAll(MOVE)].map(([, path]) => path!.trim()) : [];
  const paths = [
    ...changes.flatMap(({ path }) => path ?? []),
    ...[...moved, ...(tool === "context_export" ? [String(input.file_path ?? "")] : [])].map((one) =>
      expandPath(one, cwd),
    ),
    ...(tool === "bash" ? writtenBy(String(input.command), expandPath(String(input.workdir ?? ""), cwd)) : []),
  ];
  const path = paths.find((one) => isInside(cache, one));
  return (
    path && `Nothing was changed: ${path} is in Sluice's cache of skills, which is only for reading. Work on a copy.`
  );
}
