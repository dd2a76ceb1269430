import type { PublishRequest } from "../../../shared/api/publishing.ts";
import { describeScope, type Scope, type Subscription } from "../../../shared/api/subscriptions.ts";
import { inBatches } from "../../../shared/batches.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { plainAddress } from "../../../shared/records/places.ts";
import { withScratch } from "../../lib/folders.ts";
import type { ApiClient } from "../client.ts";
import { Filter } from "../publish/filter.ts";
import { type PublishOptions, type PublishReport, publishSurvey } from "../publish/publish.ts";
import { type Candidate, examine } from "../publish/survey.ts";
import { addToScope, named } from "./scope.ts";
import type { Mirrored, Upstream, UpstreamContents } from "./upstream.ts";

export interface MirrorOptions extends PublishOptions {
  /** Remove the records that the upstream no longer has. */
  prune?: boolean;
  /** Take over records of the same name that came from elsewhere. */
  adopt?: boolean;
  /** Forget the scope that the mirror remembers, to which `scope` is otherwise added. */
  reset?: boolean;
  /** Is shown what would happen, and says whether to go on. */
  confirm(preview: MirrorReport): boolean | Promise<boolean>;
}

export interface MirrorReport extends PublishReport {
  subscription: string;
  scope: Scope;
  /** No longer upstream. */
  gone: string[];
  removed: string[];
}

const NOT_PRUNED =
  "Its listing may not be whole, so nothing counts as deleted. A Notion source needs a `database` for that.";
const NOT_REMEMBERED =
  "Only an admin's sync changes what a mirror remembers, so these options hold for this one alone.";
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

/** The names that another mirror has. A duplicate is left out, unless it is the sibling of a skill that is not. */
function takenIn({ refused, held, duplicates = [] }: PublishReport, { candidates }: UpstreamContents): string[] {
  const users = candidates.filter(({ name, siblings }) => siblings && !held.includes(name));
  return [
    ...refused.flatMap(({ name, takenBy }) => (takenBy && name) || []),
    ...duplicates.filter((name) => users.some(({ siblings }) => siblings?.has(name))),
  ];
}

async function rememberedBy(client: ApiClient, { name, location }: Subscription): Promise<Scope | undefined> {
  const { subscriptions } = await client.subscriptions();
  // The name of a mirror that has no records left may go to another upstream.
  const stored = subscriptions.find(
    (one) => one.name === name && plainAddress(one.location) === plainAddress(location),
  );
  return stored && (stored.scope ?? {});
}

/** Brings the team catalog up to date with an upstream, after a preview. */
export async function mirror(client: ApiClient, upstream: Upstream, options: MirrorOptions): Promise<MirrorReport> {
  const { name } = upstream.subscription;
  const { revision: base } = await client.head();
  const { records: mirrored } = await client.mirrored(name);
  const remembered = await rememberedBy(client, upstream.subscription);
  const chosen = addToScope((!options.reset && remembered) || {}, options.scope ?? {});
  const filter = new Filter(chosen);
  // A clone keeps its URL, credentials and all, so it must go on an interrupt too.
  return withScratch("mirror", async (scratch) => {
    const readsAll = options.reset || options.scope?.prefix !== undefined;
    const contents = await upstream.read(scratch, mirrored, { ...options, filter, readsAll });
    const present = new Set([...contents.candidates, ...contents.current].map((one) => one.name));
    const unknown = options.scope?.prefix?.find((one) => !present.has(one));
    if (unknown) throw new SluiceError("not_found", `--prefix ${unknown}: the upstream has no record of that name.`);
    if (options.prune && !contents.refs) contents.warnings.push({ path: name, message: NOT_PRUNED });

    async function publish(scope: Scope, dryRun: boolean): Promise<MirrorReport> {
      const subscription = { ...upstream.subscription, scope };
      const found = named(contents, subscription, mirrored, filter);
      const { candidates, refused, warnings, shared, current } = found;
      const names = [...candidates, ...current].map((one) => one.name);
      const taken = new Set([...names, ...(scope.prefix ?? [])]);
      if (names.length > 0) candidates.push(generatedRouter(subscription, taken, mirrored));
      const report = await publishSurvey(
        client,
        { base, subscription, adopt: options.adopt },
        { candidates, refused, warnings: [...warnings, ...filter.unmatched()], shared },
        { ...options, dryRun },
      );
      report.unchanged.push(...current.map(({ name, number }) => ({ name, path: name, version: number })));
      return { ...report, subscription: name, scope, gone: goneFrom(found, mirrored, report), removed: [] };
    }
    let preview = await publish(chosen, true);
    // A new name changes the skills that use it, which may then need one too.
    for (;;) {
      const prefix = takenIn(preview, contents).filter(
        (one) => present.has(one) && !preview.scope.prefix?.includes(one),
      );
      if (prefix.length === 0) break;
      preview = await publish(addToScope(preview.scope, { prefix }), true);
    }
    if (options.dryRun || !(await options.confirm(preview))) return preview;

    const report = await publish(preview.scope, false);
    if (report.error) return report;
    if (options.prune)
      await prune(client, { base, subscription: { ...upstream.subscription, scope: report.scope } }, report);
    const isChanged = remembered && describeScope(chosen) !== describeScope(remembered);
    if (isChanged && describeScope(await rememberedBy(client, upstream.subscription)) !== describeScope(report.scope))
      report.warnings.push({ path: name, message: NOT_REMEMBERED });
    return report;
  });
}
