import pMap from "p-map";
import type { Outcome, PublishRequest, Replaced } from "../../../shared/api/publishing.ts";
import type { Scope } from "../../../shared/api/subscriptions.ts";
import type { Ownership } from "../../../shared/api/teams.ts";
import type { Testers, Trial } from "../../../shared/api/trials.ts";
import { inBatches } from "../../../shared/batches.ts";
import { describeKeys } from "../../../shared/checks/keys.ts";
import { type Failure, failureOf, messageOf, SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { packArchive } from "../../../shared/records/archive.ts";
import { PARALLEL_BATCHES, type Progress, withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import { Filter } from "./filter.ts";
import { missingSiblings } from "./missing-siblings.ts";
import { warnOfOverlaps } from "./overlaps.ts";
import { type Candidate, type Survey, surveyTree } from "./survey.ts";

export interface PublishOptions extends Ownership {
  dryRun?: boolean;
  allowSecrets?: boolean;
  includeIgnored?: boolean;
  scope?: Scope;
  /** Publish older content although that undoes someone's later choice. */
  force?: boolean;
  /** The caller looks for near copies and prompt theft itself. */
  skipsOverlaps?: boolean;
  /** Submit the records, and give them to these testers, or with none, to the caller. */
  trial?: Testers;
  onProgress: Progress;
}

export interface PublishReport extends Omit<Survey, "candidates"> {
  dryRun: boolean;
  new: Landed[];
  changed: Landed[];
  unchanged: Landed[];
  /** Waiting for the maintainers of `reviewers`, or for an admin. */
  pending: (Omit<Landed, "version"> & { review?: number; reviewers?: string; trial?: Trial })[];
  /** The names that an admin keeps out of a mirror. Each has a warning that says why. */
  held: string[];
  /** Those of `held` that the team has, unchanged, from another mirror. */
  duplicates?: string[];
  uploaded: { snapshots: number; bytes: number };
  /** Why the publish stopped part of the way. What the report lists did land. */
  error?: Failure;
}

interface Landed {
  name: string;
  path: string;
  version: number;
  /** The name that its author gave it, if it goes under another. */
  ownName?: string;
  replaces?: Replaced;
  /** If the publish set or changed it. */
  ownership?: Ownership;
}

interface Pending extends Candidate {
  needsUpload: boolean;
}

/** Publishes a record folder or a tree of them. A record that is refused does not hold back the rest. */
export async function publishTree(client: ApiClient, tree: string, options: PublishOptions): Promise<PublishReport> {
  // Read before any file is: whatever lands from here on is a conflict, not something to overwrite.
  const { revision: base } = await client.head();
  const filter = new Filter(options.scope);
  const survey = await surveyTree(tree, { ...options, filter });
  survey.warnings.push(...filter.unmatched());
  return publishSurvey(client, { base }, survey, options);
}

export async function publishSurvey(
  client: ApiClient,
  terms: Pick<PublishRequest, "base" | "subscription" | "adopt">,
  { candidates, ...findings }: Survey,
  { dryRun = false, allowSecrets, force, trial, owner, private: isPrivate, skipsOverlaps, onProgress }: PublishOptions,
): Promise<PublishReport> {
  const uploaded = { snapshots: 0, bytes: 0 };
  const report: PublishReport = {
    dryRun,
    new: [],
    changed: [],
    unchanged: [],
    pending: [],
    held: [],
    ...findings,
    warnings: [...findings.warnings],
    uploaded,
  };

  const refuse = ({ name, path }: Candidate, message: string) => report.refused.push({ name, path, message });
  function record(candidate: Candidate, outcome: Outcome): void {
    const { name, path } = candidate;
    const warn = (message: string) => report.warnings.push({ path, message });
    if (outcome.status === "refused" && outcome.held) {
      report.held.push(name);
      if (outcome.takenBy) report.duplicates = [...(report.duplicates ?? []), name];
      warn(outcome.error.message);
    } else if (outcome.status === "refused") {
      report.refused.push({ name, path, message: outcome.error.message, takenBy: outcome.takenBy });
    } else {
      const landed = { name, path, ownName: candidate.original?.name, replaces: outcome.replaces };
      if (outcome.status === "pending")
        report.pending.push({ ...landed, review: outcome.review, reviewers: outcome.reviewers, trial: outcome.trial });
      else report[outcome.status].push({ ...landed, version: outcome.version, ownership: outcome.ownership });
    }
    if ("warning" in outcome && outcome.warning) warn(outcome.warning);
    if ("withdrawn" in outcome && outcome.withdrawn) {
      warn(`This is what is live, so your review ${outcome.withdrawn} ${dryRun ? "would be" : "is"} withdrawn.`);
    }
  }
  async function submit(batch: Candidate[], isDry: boolean): Promise<[Candidate, Outcome][]> {
    const changes = batch.map(({ name, digest, origin, equivalents }) => ({
      name,
      snapshot: digest,
      origin,
      equivalents,
    }));
    const { records } = await withRetries(() =>
      client.publish({
        ...terms,
        owner,
        private: isPrivate,
        allowSecrets,
        force,
        trial,
        dryRun: isDry,
        records: changes,
      }),
    );
    return batch.map((candidate, at) => [candidate, records[at]!]);
  }

  /** Gives those of the batch that the Worker now holds. */
  async function upload(batch: Pending[]): Promise<Pending[]> {
    const faults = new Map<string, string>();
    const archives: { snapshot: string; archive: Uint8Array }[] = [];
    for (const { digest, files } of batch.filter(({ needsUpload }) => needsUpload)) {
      try {
        archives.push({ snapshot: digest, archive: await packArchive(files()) });
      } catch (error) {
        faults.set(digest, messageOf(error));
      }
    }
    const sent = archives.length > 0 ? await withRetries(() => client.upload(archives)) : undefined;
    for (const { snapshot, error } of sent?.snapshots ?? []) {
      const hint = error?.code === "digest_mismatch" ? " Its files changed during the publish; publish again." : "";
      if (error) faults.set(snapshot, error.message + hint);
    }
    uploaded.snapshots += archives.length;
    uploaded.bytes += archives.reduce((total, { archive }) => total + archive.length, 0);
    for (const candidate of batch) if (faults.has(candidate.digest)) refuse(candidate, faults.get(candidate.digest)!);
    return batch.filter(({ digest }) => !faults.has(digest));
  }

  const pending: Pending[] = [];
  const arriving: Candidate[] = [];
  for (const batch of inBatches(candidates, LIMITS.publishRecords)) {
    for (const [candidate, plan] of await submit(batch, true)) {
      if (trial && (plan.status === "new" || plan.status === "changed"))
        throw new SluiceError("conflict", "This Worker has no trials, and would publish to everyone. Deploy it again.");
      const isArriving = plan.status !== "refused" && plan.status !== "unchanged";
      // Refused here too, so that a key does not even leave the machine.
      if (isArriving && candidate.keys.length > 0 && !allowSecrets) {
        refuse(candidate, describeKeys(candidate.keys));
        continue;
      }
      if (isArriving) arriving.push(candidate);
      // An unchanged record is sent all the same if the Worker has its upstream's version, its plugins or its owner to note, or a submission to withdraw.
      const isSent =
        isArriving ||
        terms.subscription ||
        candidate.origin?.plugins ||
        (plan.status === "unchanged" && (plan.withdrawn || plan.ownership));
      if (dryRun || plan.status === "refused" || !isSent) record(candidate, plan);
      else pending.push({ ...candidate, needsUpload: !plan.uploaded });
    }
  }
  if (!skipsOverlaps) report.warnings = report.warnings.concat(await warnOfOverlaps(client, arriving));

  let done = 0;
  async function land(batch: Pending[]): Promise<void> {
    onProgress("Publishing", done, pending.length);
    if (report.error) return;
    try {
      for (const [candidate, outcome] of await submit(await upload(batch), false)) record(candidate, outcome);
    } catch (error) {
      const { code, message } = failureOf(error);
      report.error = { code, message: `${message} The publish stopped part of the way; run it again for the rest.` };
    }
    done += batch.length;
    onProgress("Publishing", done, pending.length);
  }
  const batches = inBatches(pending, LIMITS.uploadArchives, ({ bytes, needsUpload }) => (needsUpload ? bytes : 0));
  await pMap(batches, land, { concurrency: PARALLEL_BATCHES });
  const asked = { owner, private: isPrivate, upstream: terms.subscription?.name };
  if (!report.error) report.warnings.push(...(await missingSiblings(client, candidates, report, asked)));
  return report;
}
