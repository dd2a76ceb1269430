import { resolve } from "node:path";
import { SluiceError } from "../../../../shared/errors.ts";
import { DAY_MS } from "../../../../shared/limits.ts";
import { clip } from "../../../../shared/text.ts";
import type { Request, Visibility } from "../requests.ts";
import type { Indexes } from "../search/indexes.ts";
import type { Tally } from "../store/savings.ts";
import type { StoredOutput } from "../store/source.ts";
import type { Retention, Store } from "../store/store.ts";

/** What every operation in the thread works with. */
export interface Context {
  store: Store;
  indexes: Indexes;
  scope: Visibility;
  policy: Retention;
  signal: AbortSignal;
  tally: Tally;
}

type Filters = Omit<Request<"list">, "limit" | "offset">;

const isInScope = ({ project, session, receipts }: Visibility, source: StoredOutput): boolean =>
  (source.project === project && (!session || source.session === session)) || receipts.includes(source.id);

/** A source out of scope gets the same answer as one that is not there. */
export function requireSource({ store, scope }: Context, id: string, global?: boolean): StoredOutput {
  const source = store.get(id.trim());
  if (source && (global || isInScope(scope, source))) return source;
  const where = global ? "the sidecar" : "this conversation";
  throw new SluiceError(
    "not_found",
    `No source ${clip(id, 60)} is in ${where}. It may have expired; context_list shows those that are.`,
  );
}

/** Filters only ever narrow the scope. */
export function selectSources(context: Context, filters: Filters): StoredOutput[] {
  const { store, scope } = context;
  const { source_id, tool_name, project_path, session_id, newer_than_days, older_than_days, global } = filters;
  const ageOf = (source: StoredOutput) => (Date.now() - store.storedAt(source)) / DAY_MS;
  return (source_id ? [requireSource(context, source_id, global)] : store.list()).filter(
    (source) =>
      (global || isInScope(scope, source)) &&
      (!tool_name || source.tool === tool_name) &&
      (!project_path || source.project === resolve(scope.project, project_path)) &&
      (!session_id || source.session === session_id) &&
      (newer_than_days === undefined || ageOf(source) <= newer_than_days) &&
      (!older_than_days || ageOf(source) >= older_than_days),
  );
}

export const scopeLabel = (global?: boolean): string =>
  global ? "all projects and conversations" : "this conversation";
