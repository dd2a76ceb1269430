import type { TeamRecord } from "../../../../shared/api/records.ts";
import { maintains, type PageContext } from "../../http/session.ts";

/** A version whose content the caller may see: by default the live one, else the last. Only its maintainers see what is withdrawn. */
export function readVersion(c: PageContext, name: string, version?: number): TeamRecord {
  const { records, history } = c.var.store;
  if (!maintains(c, name)) return version ? records.at(name, version) : records.get(name);
  const live = records.find(name);
  if (live && live.version === (version ?? live.version)) return live;
  return records.past(name, version ?? history.last(name).version);
}

export function canRead(c: PageContext, name: string, snapshot: string): boolean {
  const { records, history, snapshots } = c.var.store;
  return maintains(c, name)
    ? !snapshots.isErased(snapshot)
    : Boolean(records.find(name)) && !history.isRevoked(snapshot);
}

/** The nearest version below `version` whose content the caller may see. */
export function readableBefore(c: PageContext, name: string, version: number): number | undefined {
  const { history } = c.var.store;
  let past = history.newest(name, version);
  while (past && !canRead(c, name, past.snapshot)) past = history.newest(name, past.version);
  return past?.version;
}
