import type { TeamRecord } from "../../../../shared/api/records.ts";
import type { Store } from "../../../store/store.ts";
import { isAdmin, type PageContext } from "../../http/session.ts";

/** A version whose content the caller may see: by default the live one, else the last. Only admins see what is withdrawn. */
export function readVersion(c: PageContext, name: string, version?: number): TeamRecord {
  const { records, history } = c.env.store;
  if (!isAdmin(c)) return version ? records.at(name, version) : records.get(name);
  const live = records.find(name);
  if (live && live.version === (version ?? live.version)) return live;
  return records.past(name, version ?? history.latest(name));
}

/** The version that a rollback goes to unless told otherwise. */
export function lastGoodVersion({ records, history }: Store, name: string): number | undefined {
  const live = records.find(name);
  const earlier = history.lineage(name, live?.version ?? history.latest(name));
  return earlier.find(({ snapshot }) => snapshot !== live?.snapshot)?.version;
}
