import type { MirroredList, Subscription } from "../../../shared/api/subscriptions.ts";
import type { Filter } from "../publish/filter.ts";
import type { Survey } from "../publish/survey.ts";

export type Mirrored = MirroredList["records"][number];

/** What an upstream holds now. Each candidate has its `origin`. */
export interface UpstreamContents extends Survey {
  /** Records that are known to be as the team has them, and so were not fetched. */
  current: Mirrored[];
  /** The refs of all that it has, whether or not they could be read. Absent if its listing is partial. */
  refs?: Set<string>;
}

interface ReadOptions {
  filter: Filter;
  includeIgnored?: boolean;
  /** Fetch even what is known to be current, since its name may change. */
  readsAll?: boolean;
}

export interface Upstream {
  subscription: Subscription;
  /** `scratch` is an empty folder that lasts until the publish is over. */
  read(scratch: string, mirrored: Mirrored[], options: ReadOptions): Promise<UpstreamContents>;
}
