import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { MiB } from "../../../../shared/limits.ts";
import { tryOr } from "../../../lib/files.ts";
import { type Place, placeOf } from "../scope.ts";
import { isConcept } from "./concept.ts";
import { pipelinesOf, type Stage, type Word } from "./pipelines.ts";
import { deedOf } from "./programs.ts";

/** What a call does that another tool does better. */
export type Detour = "search" | "read" | "write";

export interface Verdict {
  detour: Detour;
  /** The part at fault, if the command has several. */
  part?: string;
}

const MAX_COMMAND_CHARS = 4 * MiB;
const MAX_FILE_BYTES = 16 * MiB;

type AreAll = (paths: Word[], ...places: Place[]) => boolean;

/** `read` and `edit` take every file for UTF-8, so they would garble any other. */
function suitsTools(file: string): boolean {
  const bytes = tryOr(() => statSync(file).size <= MAX_FILE_BYTES && readFileSync(file), false as const);
  return bytes && isUtf8(bytes) && !bytes.includes(0);
}

function placeForTools(path: string, cwd: string): Place | undefined {
  const place = placeOf(path, cwd);
  return place === "file" && !suitsTools(resolve(cwd, path)) ? undefined : place;
}

function scopeOf(cwd: string): AreAll {
  const known = new Map<string, Place | undefined>();
  const lookUp = (path: string) => (known.has(path) ? known : known.set(path, placeForTools(path, cwd))).get(path);
  return (paths, ...places) =>
    paths.length > 0 && paths.every((path) => path !== undefined && path !== "-" && places.includes(lookUp(path)!));
}

/** Whether the stage only passes on part of what it is given, as `| head` does. */
function isPager(stage: Stage): boolean {
  const deed = deedOf(stage);
  return deed !== undefined && "reads" in deed && deed.reads.length === 0 && stage.outputs.length === 0;
}

/** Text that the agent wrote itself. Another program's output cannot be had through `write`. */
function isAuthored({ name, args, text }: Stage): boolean {
  if (name === "echo" || name === "printf") return !args.includes(undefined);
  return text === "literal" && (name === "tee" || (name === "cat" && args.length === 0));
}

function judgePipeline([first, ...rest]: Stage[], areAll: AreAll): Detour | undefined {
  if (!first) return undefined;
  if (isAuthored(first)) {
    const [last = first, beyond] = rest;
    const teed = last.name === "tee" ? last.args.filter((word) => word !== "-a" && word !== "--append") : [];
    const targets = [...teed, ...last.outputs].filter((path) => path !== "/dev/null");
    return !beyond && (last === first || last.name === "tee") && areAll(targets, "file", "new") ? "write" : undefined;
  }

  const deed = deedOf(first);
  if (!deed) return undefined;
  if ("edits" in deed) return areAll(deed.edits, "file") ? "write" : undefined;
  // Output that goes to another program or to a file is not being read by the agent.
  if (first.outputs.length > 0 || !rest.every(isPager)) return undefined;
  if ("reads" in deed) return areAll([...deed.reads, ...first.inputs], "file") ? "read" : undefined;
  const readsInput = first.inputs.length > 0 || first.text;
  return !readsInput && isConcept(deed.seeks) && areAll(deed.within, "file", "folder") ? "search" : undefined;
}

/** After one of these, what is on disk now says nothing of the paths that follow. */
const reshapesTree = ({ name = "", args }: Stage): boolean =>
  name === "git" ? !["status", "diff", "log", "show"].includes(args[0] ?? "") : ["ln", "mv", "cp", "rm"].includes(name);

export function judgeCommand(command: string, cwd: string): Verdict | undefined {
  if (command.length > MAX_COMMAND_CHARS) return undefined;
  const areAll = scopeOf(cwd);
  const pipelines = pipelinesOf(command);
  for (const { stages, text } of pipelines) {
    const detour = judgePipeline(stages, areAll);
    if (detour) return { detour, part: pipelines.length > 1 ? text : undefined };
    if (stages.some(reshapesTree)) return undefined;
  }
}

/** Only `bash` and `grep` are ever judged, and whatever is in doubt passes. */
export function judgeCall(
  tool: string,
  { command, cwd: moved, pattern, literal, path }: Record<string, unknown>,
  cwd: string,
): Verdict | undefined {
  if (tool === "bash")
    return typeof command === "string" && (!moved || moved === "." || moved === cwd)
      ? judgeCommand(command, cwd)
      : undefined;
  if (tool !== "grep" || literal || typeof pattern !== "string" || !isConcept(pattern)) return undefined;
  // OMP takes several paths, with semicolons between them.
  const paths = String(path || ".")
    .split(";")
    .map((one) => one.trim());
  return scopeOf(cwd)(paths, "file", "folder") ? { detour: "search" } : undefined;
}
