import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { storedJson } from "../../lib/files.ts";
import { finishesWithin, inBackground } from "../../lib/waiting.ts";
import { FIRST_SYNC_WAIT_MS } from "../checker.ts";
import { isOld, type Views } from "../source.ts";
import { SourceError } from "./errors.ts";
import type { CachePolicy, Remote, RemoteRow } from "./remote.ts";

const answerFile = storedJson(1, {
  askedAt: z.number(),
  views: z.array(z.object({ id: z.string(), name: z.string() })).optional(),
  ids: z.array(z.string()).optional(),
});
type Answer = Omit<Parameters<typeof answerFile.write>[1], "askedAt">;

/** A remote's Views. Each is cached apart from the listing, so one session's View hides nothing from another. */
export function remoteViews(
  remote: Remote,
  cache: string,
  policy: CachePolicy,
  signal: AbortSignal,
  /** When the user last asked for a refresh. */
  forcedAt: () => number,
): Views {
  const asking = new Map<string, { at: number; answer: Promise<Answer> }>();

  /** Only a first answer, or the first after a refresh, is waited for. A failure is not asked about again at once. */
  async function cached(key: string, ask: (last?: Answer) => Promise<Answer>): Promise<Answer> {
    const path = join(cache, "views", `${sha256(key).slice(0, 16)}.json`);
    const last = answerFile.read(path);
    const isCurrent = (time: number) => time >= forcedAt() && !isOld(time, policy.maxAgeMs);
    if (last && (policy.offline || isCurrent(last.askedAt))) return last;

    const renew = () => {
      const running = asking.get(key);
      if (running && isCurrent(running.at)) return running;
      const at = Date.now();
      const answer = ask(last).then((fresh) => {
        answerFile.write(path, { ...fresh, askedAt: at });
        return fresh;
      });
      return asking.set(key, { at, answer }).get(key)!;
    };
    if (last && last.askedAt >= forcedAt()) {
      inBackground(signal, () => renew().answer);
      return last;
    }
    const { at, answer } = renew();
    const answerOrLast = last ? answer.catch(() => last) : answer;
    if (await finishesWithin(answerOrLast, Math.max(0, at + FIRST_SYNC_WAIT_MS - Date.now()))) return answerOrLast;
    if (last) return last;
    throw new SourceError("TIMEOUT");
  }

  const all = async () => (await cached("views", async () => ({ views: await remote.views(policy) }))).views;
  return {
    list: async () => (await all()) ?? [],
    async fallback() {
      const views = await all();
      if (!views) return { view: "all", origin: "it names no one database" };
      return views[0] ? { view: views[0], origin: "its first View" } : { view: "none", origin: "it has no Views" };
    },
    async filterOf(view) {
      const { ids } = await cached(`view ${view.id}`, async (last) => {
        const found = await remote.idsInView(view, policy);
        return { ids: found.isPartial ? [...new Set([...found.ids, ...(last?.ids ?? [])])] : found.ids };
      });
      const members = new Set(ids);
      return (row) => members.has((row as RemoteRow).id);
    },
  };
}
