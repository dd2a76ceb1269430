import { createReadStream, globSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { isInside, statOf } from "../../../lib/files.ts";

/** The host's closing words are within this much of an output's end. */
export const FOOTER_CHARS = 1000;
const ENDING = /^\[?(Command (?:exited with code|timed out|aborted|cancelled|terminated)[^\n\]]{0,200})/gm;

export const endingOf = (footer: string): string | undefined => [...footer.matchAll(ENDING)].at(-1)?.[1];

const Artifact = z.object({ artifactId: z.string().optional() }).optional().catch(undefined);
const Details = z
  .object({
    fullOutputPath: z.string().optional(),
    meta: z.object({ truncation: Artifact, limits: z.object({ columnTruncated: Artifact }).optional() }).optional(),
  })
  .catch({});

/** When Pi's bash is stopped it gives no details, and names its file only here. */
const PI_FOOTER = /Full output: ([^\n]+pi-bash-\w+\.log)\]\n\nCommand [^\n]+$/;
/** OMP shortens the output of the commands that it knows, and names the original only here. */
const OMP_FOOTER = /^\[raw output: artifact:\/\/(\d+)\]$/m;

/** Any tool can name any file as its full output, and one that the user keeps must not be changed. */
const isTemporary = (file: string, cwd: string): boolean =>
  dirname(file) === tmpdir() || (isInside(tmpdir(), file) && !isInside(cwd, file));

export async function artifactPath(id: string | undefined, ctx: ExtensionContext): Promise<string | undefined> {
  const artifacts = ctx.sessionManager as { getArtifactPath?(id: string): Promise<string | null> };
  return (id && (await artifacts.getArtifactPath?.(id).catch(() => undefined))) || undefined;
}

/** The file with the whole answer of one of OMP's subagents. */
export function answerPath(agent: string, ctx: ExtensionContext): string | undefined {
  const folder = (ctx.sessionManager as { getArtifactsDir?(): string | null }).getArtifactsDir?.();
  const file = folder && join(folder, `${basename(agent)}.md`);
  return file && statOf(file)?.isFile() ? file : undefined;
}

/** OMP also streams a shortened command's output to a file that it names nowhere, and which ends with the footer. */
async function twinsOf(original: string, since: number): Promise<string[]> {
  const footer = `[raw output: artifact://${Number.parseInt(basename(original), 10)}]\n`;
  const twins: string[] = [];
  for (const name of globSync("*.bash.log", { cwd: dirname(original) })) {
    const file = join(dirname(original), name);
    const { mtimeMs = 0, size = 0 } = statOf(file) ?? {};
    const end = () => text(createReadStream(file, { start: Math.max(0, size - footer.length) })).catch(() => "");
    if (mtimeMs >= since && (await end()) === footer) twins.push(file);
  }
  return twins;
}

/**
 * The files where the host put an output that it has cut, the most complete first.
 * A footer is only text, which a command could have printed, so its file must have been written `since` the call began.
 */
export async function findFullOutput(
  details: unknown,
  footer: string,
  since: number,
  ctx: ExtensionContext,
): Promise<{ fullOutputFile?: string; copies: string[] }> {
  const { fullOutputPath, meta } = Details.parse(details);
  const piFile = PI_FOOTER.exec(footer)?.[1];
  const named = piFile ? join(tmpdir(), basename(piFile)) : await artifactPath(OMP_FOOTER.exec(footer)?.[1], ctx);
  const spilled = await artifactPath(meta?.truncation?.artifactId ?? meta?.limits?.columnTruncated?.artifactId, ctx);
  const original = named && (statOf(named)?.mtimeMs ?? -1) >= since ? named : undefined;
  const files = [original, fullOutputPath, spilled, ...(original && !piFile ? await twinsOf(original, since) : [])];
  const found = [...new Set(files)].filter((file): file is string => !!file && !!statOf(file)?.isFile());
  const copies = found.filter((file) => file !== fullOutputPath || isTemporary(file, ctx.cwd));
  return { fullOutputFile: found[0], copies };
}
