import type * as z from "zod";
import { ScoresReply, type ScoresRequest } from "../../../shared/api/decisions.ts";
import { MACHINE_HEADER, NO_MACHINE } from "../../../shared/api/machine-header.ts";
import { splitPage } from "../../../shared/api/page-lines.ts";
import {
  type CatalogHead,
  etagOf,
  type Policy,
  RecordsPage,
  TeamRecord,
  VersionsPage,
} from "../../../shared/api/records.ts";
import { Principal } from "../../../shared/api/tokens.ts";
import type { UsageBatch } from "../../../shared/api/usage.ts";
import { free } from "../../../shared/bytes.ts";
import { failureOf } from "../../../shared/errors.ts";
import { parseJson } from "../../lib/files.ts";
import type { Login } from "../../settings/login.ts";
import type { ChangeStream, Changes } from "../listing.ts";
import { type Call, send, unreachable } from "./transport.ts";

export const TRANSFER_TIMEOUT_MS = 300_000;

export interface Delta {
  head: CatalogHead;
  changes: Changes<TeamRecord>;
  /** Absent if none of it has changed. */
  policy?: Policy;
  /** The changes start from nothing, and replace what the caller holds. */
  isWhole: boolean;
}

/** One page of a delta. Its records are parsed and checked as they are read, which must be before the next page. */
type Page = Omit<Delta, "changes"> & { changes: ChangeStream<TeamRecord> };

export const post = (json: unknown, method = "POST"): Call => ({
  method,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(json),
});

/** What a session needs of the Worker's API, with every reply validated. */
export class TeamClient {
  readonly login: Login;
  /** Runs when the Worker refuses the token, before the call throws. */
  onRefusal?: (error: unknown) => unknown;
  readonly #signal?: AbortSignal;

  constructor(login: Login, signal?: AbortSignal) {
    this.login = login;
    this.#signal = signal;
  }

  #parse<T>(schema: z.ZodType<T>, bytes: Buffer | undefined): T {
    const { data } = schema.safeParse(bytes && parseJson(bytes));
    if (data === undefined) throw unreachable(this.login.url, "its reply is not one that Sluice gives");
    return data;
  }

  protected send(path: string, call: Call = {}): Promise<Buffer | undefined> {
    return send(this.login, path, call, this.#signal).catch(async (error: unknown) => {
      if (failureOf(error).code === "unauthorized") await this.onRefusal?.(error);
      throw error;
    });
  }

  protected async json<T>(schema: z.ZodType<T>, path: string, call?: Call): Promise<T> {
    return this.#parse(schema, await this.send(path, call));
  }

  protected async bytes(path: string): Promise<Uint8Array> {
    return (await this.send(path, { timeoutMs: TRANSFER_TIMEOUT_MS })) ?? new Uint8Array();
  }

  whoami = () => this.json(Principal, "/whoami");
  versions = (name: string, before?: number) =>
    this.json(VersionsPage, `/records/${encodeURIComponent(name)}/versions${before ? `?before=${before}` : ""}`);
  recordAt = (name: string, version: number) =>
    this.json(TeamRecord, `/records/${encodeURIComponent(name)}/versions/${version}`);
  download = (id: string) => this.bytes(`/snapshots/${id}`);
  reportUsage = (batch: UsageBatch) => this.send("/usage", post(batch));

  score(request: ScoresRequest, limits: Pick<Call, "timeoutMs" | "signal">) {
    return this.json(ScoresReply, "/scores", { ...post(request), ...limits });
  }

  /** The full snapshot id of one of a record's versions, from the start of that id. */
  async findSnapshot(name: string, start: string): Promise<string | undefined> {
    for (let before: number | undefined; ; ) {
      const { versions, more } = await this.versions(name, before);
      const found = versions.find(({ snapshot }) => snapshot.startsWith(start));
      const next = versions.at(-1)?.version;
      if (found || !more || next === before) return found?.snapshot;
      before = next;
    }
  }

  *#changesIn({ removed, records }: RecordsPage, lines: Iterable<Buffer>): ChangeStream<TeamRecord> {
    for (const name of removed) yield [name, null];
    for (const record of records) yield [record.name, record];
    for (const line of lines) {
      const record = this.#parse(TeamRecord, line);
      yield [record.name, record];
    }
  }

  /** What changed after `from`, a page at a time. With no `from`, or one that the Worker has lost, the whole catalog. */
  async *pagesSince(from?: CatalogHead, machine = NO_MACHINE): AsyncGenerator<Page> {
    for (let head = from; ; ) {
      const headers = { [MACHINE_HEADER]: machine, ...(head && { "If-None-Match": etagOf(head) }) };
      const bytes = await this.send(`/records?since=${head?.revision ?? 0}`, { headers });
      if (!bytes && head) return;

      const split = splitPage(bytes ?? Buffer.alloc(0));
      const page = this.#parse(RecordsPage, split.page);
      const { catalog, era: epoch, revision, more, continues, policy } = page;
      const isReplaced = head && (catalog !== head.catalog || continues !== head.era || revision < head.revision);
      if (isReplaced && from) return yield* this.pagesSince(undefined, machine);
      if (isReplaced || (more && revision === head?.revision)) throw unreachable(this.login.url, "its pages disagree");

      const isWhole = !head;
      head = { catalog, era: epoch, revision };
      yield { head, changes: this.#changesIn(page, split.lines), policy, isWhole };
      free(bytes as Buffer<ArrayBuffer>);
      if (!more) return;
    }
  }
}
