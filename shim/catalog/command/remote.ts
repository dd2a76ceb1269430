import { existsSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { foldName, RecordName } from "../../../shared/records/names.ts";
import { clip } from "../../../shared/text.ts";
import { parseJson } from "../../lib/files.ts";
import { withScratch } from "../../lib/folders.ts";
import { type Launch, run } from "../../lib/process.ts";
import type { Invocation } from "../../settings/places.ts";
import type { RemoteSettings } from "../../settings/sources.ts";
import { isSourceCode, SourceError } from "../remote/errors.ts";
import { type CachePolicy, plainId, type Remote, type RemoteRow } from "../remote/remote.ts";
import type { View } from "../source.ts";
import { verifyExport } from "./export.ts";
import { type CommandRecord, Exported, Failed, Listed, Read, ViewsListed } from "./protocol.ts";

const WHOLE_FOLDER = ["--projection", "snapshot", "--format", "directory"];
const ENDINGS = {
  missing: "SOURCE_COMMAND_MISSING",
  timeout: "TIMEOUT",
  abort: "TIMEOUT",
  overflow: "SOURCE_RESPONSE_INVALID",
} as const;

function policyArguments({ offline, maxAgeMs }: CachePolicy): string[] {
  if (offline) return ["--offline"];
  return maxAgeMs < 1000 ? ["--refresh"] : ["--max-age", `${Math.floor(maxAgeMs / 1000)}s`];
}

function rowOf({ id, kind, name, alias, description, locator, ref, upstream }: CommandRecord): RemoteRow {
  const folded = foldName(new URLSearchParams(`a=${alias}`).get("a") ?? "");
  return {
    id: plainId(id),
    name: foldName(name),
    kind,
    manualOnly: false,
    edited: "",
    table: locator.data_source_id,
    ref,
    description: clip(description, LIMITS.descriptionChars),
    aliases: folded && folded !== foldName(name) ? [folded] : undefined,
    upstream: upstream && foldName(upstream.repo.replace(/^.*\/|\.git$/g, "")),
  };
}

/** A program that speaks the command-source protocol. Its stderr and its own messages are never shown. */
export class CommandRemote implements Remote {
  readonly cacheKey: unknown;
  readonly origin: string;
  readonly #argv: string[];
  readonly #database: string[];
  readonly #launch: Launch;

  constructor(
    { command = [], database, requestTimeoutMs }: RemoteSettings,
    { env, cwd }: Invocation,
    signal: AbortSignal,
  ) {
    this.cacheKey = [command, database, env.NOTION_API_TOKEN || env.NOTION_TOKEN];
    this.origin = `the command ${command[0]}`;
    this.#argv = command;
    this.#database = database ? ["--database", database] : [];
    this.#launch = {
      cwd,
      signal,
      timeoutMs: requestTimeoutMs,
      env: { ...env, NTN_SKILLS_REQUEST_TIMEOUT_MS: String(requestTimeoutMs) },
    };
  }

  async #ask<T>(schema: z.ZodType<T>, args: string[]): Promise<T> {
    const { ending, status, stdout } = await run([...this.#argv, ...args], this.#launch);
    if (ending !== "exit") throw new SourceError(ENDINGS[ending]);
    const reply = parseJson(stdout);
    const code = Failed.safeParse(reply).data?.error.code;
    if (code !== undefined || status !== 0)
      throw new SourceError(code && isSourceCode(code) ? code : "SOURCE_COMMAND_FAILED");
    const { data, error } = schema.safeParse(reply);
    if (error) throw new SourceError("SOURCE_RESPONSE_INVALID");
    return data;
  }

  /** Asks about the database, under a policy for the command's own cache. */
  #query<T>(schema: z.ZodType<T>, verb: string[], policy: CachePolicy, selection: string[] = []): Promise<T> {
    return this.#ask(schema, [...verb, ...this.#database, ...selection, ...policyArguments(policy)]);
  }

  async #list(policy: CachePolicy, ...selection: string[]) {
    const { records, scope, coverage } = await this.#query(Listed, ["list"], policy, selection);
    const isPartial = coverage.failed_sources.length > 0 || (!coverage.exhaustive && !coverage.search_index_limited);
    return { rows: records.map(rowOf), account: scope, isPartial };
  }

  async list(_: unknown, policy: CachePolicy) {
    const { rows, ...rest } = await this.#list(policy);
    const { named = [], unnamed = [] } = Object.groupBy(rows, ({ name }) =>
      RecordName.safeParse(name).success ? "named" : "unnamed",
    );
    return {
      ...rest,
      rows: named,
      problems: unnamed.map(({ id }) => `The page ${id} needs a title of 1 to ${LIMITS.nameBytes} bytes.`),
    };
  }

  async views(policy: CachePolicy): Promise<View[]> {
    return (await this.#query(ViewsListed, ["views"], policy)).views;
  }

  async idsInView({ id }: View, policy: CachePolicy) {
    const { rows, isPartial } = await this.#list(policy, "--view", id);
    return { ids: rows.map((row) => row.id), isPartial };
  }

  async fetch(row: RemoteRow, heldVersion: string | undefined, policy: CachePolicy) {
    const read = await this.#query(Read, ["read", row.ref ?? ""], policy);
    if (plainId(read.record.id) !== row.id || read.record.kind !== row.kind) throw new SourceError("SOURCE_INTEGRITY");
    const version = read.snapshot_id;
    if (version === heldVersion) return { version };

    return withScratch("export", async (scratch) => {
      const output = join(scratch, "export");
      const exported = await this.#ask(Exported, ["export", version, ...WHOLE_FOLDER, "--output", output]);
      if (!existsSync(output)) throw new SourceError("SOURCE_INTEGRITY");
      return { version, files: verifyExport(output, exported, read) };
    });
  }
}
