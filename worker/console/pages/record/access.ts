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
