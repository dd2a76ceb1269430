import pRetry from "p-retry";
import * as z from "zod";
import type { Invocation } from "../../settings/places.ts";
import type { RemoteSettings } from "../../settings/sources.ts";
import { hasCode, SourceError } from "../remote/errors.ts";
import { type CachePolicy, idIn, plainId, type Remote, type RemoteRow } from "../remote/remote.ts";
import type { View } from "../source.ts";
import { Id, listOf, NotionApi, post } from "./api.ts";
import { fetchPage } from "./content.ts";
import { findTables, listTables } from "./listing.ts";

const Results = listOf(Id);

/** Notion itself, through its API. */
export class NotionRemote implements Remote {
  readonly api: NotionApi;
  readonly database?: string;
  readonly cacheKey: unknown;
  readonly origin: string;

  constructor({ database, requestTimeoutMs }: RemoteSettings, { env }: Invocation, signal: AbortSignal) {
    this.api = new NotionApi(env, requestTimeoutMs, signal);
    this.database = database && (idIn(database) ?? database);
    this.cacheKey = [this.api.baseUrl, this.api.token, this.database];
    this.origin = this.database
      ? `Notion database ${this.database}`
      : "the Skills databases that Notion's search finds";
  }

  #online({ offline }: CachePolicy): NotionApi {
    if (offline) throw new SourceError("CACHE_MISSING");
    return this.api;
  }

  async list(known: Iterable<RemoteRow>, policy: CachePolicy) {
    const api = this.#online(policy);
    // A search can miss a database that it found before.
    const mayBeGone = this.database ? [] : [...new Set(Array.from(known, ({ table }) => table))];
    // The login of `ntn` can change without our knowing.
    const account = api.token ? "" : (await api.call(Id, { path: "users/me" })).id;
    return { account, ...(await listTables(api, (await findTables(api, this.database)).tables, mayBeGone)) };
  }

  async views(policy: CachePolicy): Promise<View[] | undefined> {
    const api = this.#online(policy);
    const { databaseId } = await findTables(api, this.database);
    if (!databaseId) return undefined;
    const views: View[] = [];
    for (const { id } of await api.all(Id, { path: "views", query: { database_id: databaseId } })) {
      const { name } = await api.call(z.object({ name: z.string().nullish() }), { path: `views/${id}` });
      views.push({ id, name: name || "Untitled" });
    }
    return views;
  }

  async idsInView({ id }: View, policy: CachePolicy) {
    const api = this.#online(policy);
    const query = async () => {
      const first = await api.call(Results.extend(Id.shape), post(`views/${id}/queries`, { page_size: 100 }));
      const path = `views/${id}/queries/${first.id}`;
      const pages: z.infer<typeof Results>[] = [first];
      if (first.has_more)
        for await (const page of api.pages(Id, { path, query: { start_cursor: first.next_cursor ?? "" } }))
          pages.push(page);
      await api.call(z.unknown(), { method: "delete", path }).catch(() => {});
      return {
        ids: pages.flatMap(({ results }) => results.map((page) => plainId(page.id))),
        isPartial: pages.some(({ request_status }) => request_status?.type === "incomplete"),
      };
    };
    // A query answers 404 once it has expired, and is then made afresh.
    const isGone = (error: unknown) => hasCode(error, "NOT_FOUND");
    return pRetry(query, { retries: 1, minTimeout: 0, shouldRetry: ({ error }) => isGone(error) }).catch((error) => {
      throw isGone(error) ? new SourceError("INVALID_VIEW") : error;
    });
  }

  async fetch(row: RemoteRow, heldVersion: string | undefined, policy: CachePolicy) {
    return fetchPage(this.#online(policy), row, heldVersion);
  }
}
