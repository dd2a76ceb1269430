import type * as z from "zod";
import { ScoresReply, type ScoresRequest } from "../../../shared/api/decisions.ts";
import { type PublishRequest, PublishResult, UploadResult } from "../../../shared/api/publishing.ts";
import { CatalogHead, etagOf, RecordsPage, TeamRecord, VersionsPage } from "../../../shared/api/records.ts";
import { MirroredList, SubscriptionList } from "../../../shared/api/subscriptions.ts";
import { Caller, NewToken, TokenInfo, TokenList } from "../../../shared/api/tokens.ts";
import { type TeamView, ViewList, type ViewRequest } from "../../../shared/api/views.ts";
import { parseJson } from "../../files.ts";
import type { Login } from "../../settings/login.ts";
import type { Changes } from "../listing.ts";
import { type Call, send, unreachable } from "./transport.ts";

const TRANSFER_TIMEOUT_MS = 300_000;

export interface Delta {
  head: CatalogHead;
  changes: Changes<TeamRecord>;
  /** Every View, if any has changed. */
  views?: TeamView[];
  /** The changes are the whole catalog, and replace what the caller holds. */
  isWhole: boolean;
}

const post = (json: unknown, method = "POST"): Call => ({
  method,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(json),
});

/** The Worker's API, with every reply validated. */
export class TeamClient {
  readonly login: Login;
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

  async #json<T>(schema: z.ZodType<T>, path: string, call: Call = {}): Promise<T> {
    return this.#parse(schema, await send(this.login, path, call, this.#signal));
  }

  whoami = () => this.#json(Caller, "/whoami");
  head = () => this.#json(CatalogHead, "/catalog");
  versions = (name: string) => this.#json(VersionsPage, `/records/${encodeURIComponent(name)}/versions`);
  recordAt = (name: string, version: number) =>
    this.#json(TeamRecord, `/records/${encodeURIComponent(name)}/versions/${version}`);
  remove = (name: string) => this.#json(CatalogHead, `/records/${encodeURIComponent(name)}`, { method: "DELETE" });
  publish = (request: PublishRequest) => this.#json(PublishResult, "/publishes", post(request));
  subscriptions = () => this.#json(SubscriptionList, "/subscriptions");
  mirrored = (name: string) => this.#json(MirroredList, `/subscriptions/${encodeURIComponent(name)}/records`);
  listViews = () => this.#json(ViewList, "/views");
  saveView = (name: string, view: ViewRequest) =>
    this.#json(ViewList, `/views/${encodeURIComponent(name)}`, post(view, "PUT"));
  removeView = (name: string) => this.#json(ViewList, `/views/${encodeURIComponent(name)}`, { method: "DELETE" });
  createToken = (request: Caller) => this.#json(NewToken, "/tokens", post(request));
  listTokens = () => this.#json(TokenList, "/tokens");
  revokeToken = (name: string) => this.#json(TokenInfo, `/tokens/${encodeURIComponent(name)}`, { method: "DELETE" });

  score(request: ScoresRequest, limits: Pick<Call, "timeoutMs" | "signal">) {
    return this.#json(ScoresReply, "/scores", { ...post(request), ...limits });
  }

  upload(archives: { snapshot: string; archive: Uint8Array }[]): Promise<UploadResult> {
    const body = new FormData();
    for (const { snapshot, archive } of archives) body.append(snapshot, new Blob([archive]), `${snapshot}.tar.gz`);
    return this.#json(UploadResult, "/snapshots", { method: "POST", body, timeoutMs: TRANSFER_TIMEOUT_MS });
  }

  async download(id: string): Promise<Uint8Array> {
    const bytes = await send(this.login, `/snapshots/${id}`, { timeoutMs: TRANSFER_TIMEOUT_MS }, this.#signal);
    return bytes ?? new Uint8Array();
  }

  /** All that changed after `from`, across every page. With no `from`, the whole catalog. */
  async changesSince(from?: CatalogHead): Promise<Delta> {
    const changes: Changes<TeamRecord> = new Map();
    let views: TeamView[] | undefined;
    for (let head = from; ; ) {
      const headers = head && { "If-None-Match": etagOf(head) };
      const bytes = await send(this.login, `/records?since=${head?.revision ?? 0}`, { headers }, this.#signal);
      if (!bytes && head) return { head, changes, views, isWhole: !from };

      const { catalog, revision, more, records, removed, ...page } = this.#parse(RecordsPage, bytes);
      const isReplaced = head && (catalog !== head.catalog || revision < head.revision);
      if (isReplaced && from) return this.changesSince();
      if (isReplaced || (more && revision === head?.revision)) throw unreachable(this.login.url, "its pages disagree");

      for (const name of removed) changes.set(name, null);
      for (const record of records) changes.set(record.name, record);
      head = { catalog, revision };
      views = page.views ?? views;
      if (!more) return { head, changes, views, isWhole: !from };
    }
  }
}
