import type { PublishRequest } from "../../../shared/api/publishing.ts";
import type { Subscription } from "../../../shared/api/subscriptions.ts";
import { inBatches } from "../../../shared/batches.ts";
import { messageOf } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { withScratch } from "../../lib/folders.ts";
import type { ApiClient } from "../client.ts";
import { type PublishOptions, type PublishReport, publishSurvey } from "../publish/publish.ts";
import { type Candidate, examine } from "../publish/survey.ts";
import type { Mirrored, Upstream, UpstreamContents } from "./upstream.ts";

export interface MirrorOptions extends PublishOptions {
  /** Remove the records that the upstream no longer has. */
  prune?: boolean;
  /** Take over records of the same name that came from elsewhere. */
  adopt?: boolean;
  /** Is shown what would happen, and says whether to go on. */
  confirm(preview: MirrorReport): boolean | Promise<boolean>;
}

export interface MirrorReport extends PublishReport {
  subscription: string;
  /** No longer upstream. */
  gone: string[];
  removed: string[];
}

const NOT_PRUNED =
  "Its listing may not be whole, so nothing counts as deleted. A Notion source needs a `database` for that.";
const ROUTER_REF = "(generated)";

/** Its one member stands for all of the upstream's skills, so it need not change when they do. */
function generatedRouter({ name: upstream }: Subscription, taken: Set<string>, mirrored: Mirrored[]): Candidate {
  const earlier = mirrored.find(({ ref }) => ref === ROUTER_REF)?.name;
  const name = [earlier ?? upstream, upstream].find((one) => !taken.has(one)) ?? `${upstream}-router`;
  const text = `---\nname: "${name}"\ndescription: The skills from ${upstream}.\ndisable-model-invocation: true\nmembers: ["${upstream}/*"]\n---\n\nThese skills are mirrored from ${upstream}.\n`;
  const files = () => [{ path: "ROUTER.md", executable: false, bytes: Buffer.from(text) }];
  return {
    ...examine({ name, folderName: name, path: `${name} (generated)` }, files).candidate,
    origin: { ref: ROUTER_REF, version: "" },
  };
}

/** A record is gone if its ref is, or if that has landed under another name. */
function goneFrom(
  { refs, candidates, current }: UpstreamContents,
  mirrored: Mirrored[],
  { refused, pending, held }: PublishReport,
): string[] {
  const names = new Set([...candidates, ...current].map(({ name }) => name));
  const failed = new Set([...held, ...[...refused, ...pending].map(({ name }) => name)]);
  const landed = new Set(candidates.flatMap(({ name, origin }) => (failed.has(name) ? [] : [origin?.ref])));
  return mirrored
    .filter(({ name, ref }) => !names.has(name) && (landed.has(ref) || (refs && !refs.has(ref))))
    .map(({ name }) => name);
}

async function prune(
  client: ApiClient,
  terms: Pick<PublishRequest, "base" | "subscription">,
  { gone, removed, refused }: MirrorReport,
): Promise<void> {
  const keep = (name: string, why: string) => refused.push({ name, path: name, message: `It was not removed. ${why}` });
  for (const names of inBatches(gone, LIMITS.publishRecords)) {
    try {
      const { pruned = [] } = await client.publish({ ...terms, dryRun: false, records: [], prune: names });
      for (const name of names) {
        if (pruned.includes(name)) removed.push(name);
        else keep(name, "Someone changed it during the sync; sync again.");
      }
    } catch (error) {
      for (const name of names) keep(name, messageOf(error));
    }
  }
}

/** Brings the team catalog up to date with an upstream, after a preview. */
export async function mirror(
  client: ApiClient,
  { subscription, read }: Upstream,
  options: MirrorOptions,
): Promise<MirrorReport> {
  const { revision: base } = await client.head();
  const { records: mirrored } = await client.mirrored(subscription.name);
  // A clone keeps its URL, credentials and all, so it must go on an interrupt too.
  return withScratch("mirror", async (scratch) => {
    const found = await read(scratch, mirrored, options);
    const names = new Set([...found.candidates, ...found.current].map(({ name }) => name));
    if (names.size > 0) found.candidates.push(generatedRouter(subscription, names, mirrored));
    if (options.prune && !found.refs) found.warnings.push({ path: subscription.name, message: NOT_PRUNED });

    const publish = async (dryRun: boolean): Promise<MirrorReport> => {
      const { candidates, refused, warnings } = found;
      const report = await publishSurvey(
        client,
        { base, subscription, adopt: options.adopt },
        { candidates, refused: [...refused], warnings },
        { ...options, dryRun },
      );
      report.unchanged.push(...found.current.map(({ name, number }) => ({ name, path: name, version: number })));
      return { ...report, subscription: subscription.name, gone: goneFrom(found, mirrored, report), removed: [] };
    };
    const preview = await publish(true);
    if (options.dryRun || !(await options.confirm(preview))) return preview;
    const report = await publish(false);
    if (options.prune && !report.error) await prune(client, { base, subscription }, report);
    return report;
  });
}
