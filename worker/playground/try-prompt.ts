// What a conversation would be given for a prompt, by the code that plans it for an agent.

import { findReferences } from "../../shared/activation/references.ts";
import {
  failureToLoad,
  type LoadRequest,
  pinError,
  requestsOf,
  requirementOf,
  whyOf,
} from "../../shared/activation/requests.ts";
import type { TeamRecord } from "../../shared/api/records.ts";
import { viewFilter } from "../../shared/api/views.ts";
import type { Candidate } from "../../shared/deciding/model.ts";
import { SluiceError } from "../../shared/errors.ts";
import { projectOf, technologiesOfFile } from "../../shared/evidence/stack.ts";
import type { Match } from "../../shared/ranking/rank.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Scoping } from "../../shared/records/repositories.ts";
import { DEFAULT_THRESHOLD, LIKELY } from "../../shared/selection/judge.ts";
import { DEFAULT_SHORTLIST } from "../../shared/selection/model-stage.ts";
import { offerQuestion } from "../../shared/selection/offers.ts";
import { type Picked, pickOf } from "../../shared/selection/picks.ts";
import { DEFAULT_LIMIT, type Selection, select } from "../../shared/selection/select.ts";
import { plausibleAt } from "../../shared/selection/tiers.ts";
import { teamModel } from "../store/decide.ts";
import type { Store } from "../store/store.ts";
import { resolverOf } from "./resolver.ts";

const NEAR_MISSES = 6;

export interface PromptRequest {
  prompt: string;
  /** Oldest first. */
  earlier: string[];
  /** The paths of some of the project's files, and the names of its dependencies. */
  project: string[];
  touched: string[];
  /** A git remote. */
  repository?: string;
  /** Absent for the whole catalog. */
  view?: string;
  useModel: boolean;
}

export type PromptResult = Awaited<ReturnType<typeof tryPrompt>>;

const isDependency = (name: string): boolean => technologiesOfFile(name).length === 0;

function pinned({ records }: Store, { record, version }: LoadRequest<TeamRecord>): TeamRecord {
  return typeof version === "number" && version !== record.version ? records.at(record.name, version) : record;
}

async function loadsOf(store: Store, prompt: string, scoping: Scoping) {
  const { requests, ...rest } = await requestsOf(
    prompt,
    findReferences(prompt),
    store.lookups.rules().filter(({ origin }) => !scoping.elsewhere.has(findReferences(origin)[0]?.name ?? "")),
    resolverOf(store, scoping),
  );
  for (const name of scoping.required) {
    const record = store.records.find(name);
    if (record) requests.push(requirementOf({ ...record, location: record.snapshot }));
    else rest.warnings.push(`${name} is required in this repository, and has no live version.`);
  }
  const loaded = new Map<string, { record: TeamRecord; why: string }>();
  for (const request of requests) {
    try {
      const record = pinned(store, request);
      const key = `${record.name}@${record.version}`;
      if (!loaded.has(key)) loaded.set(key, { record, why: whyOf(request) });
    } catch (error) {
      if (!(error instanceof SluiceError)) throw error;
      rest.failures.push(failureToLoad(request, pinError(error)));
    }
  }
  return { ...rest, loaded: [...loaded.values()] };
}

function nearMisses(unpicked: Match<Candidate>[], { nextBest, declined }: Selection<Candidate>): Picked<Candidate>[] {
  const causeOf = ({ item, score }: Picked<Candidate>) => {
    if (nextBest.some((one) => one.item.name === item.name)) return `past the limit of ${DEFAULT_LIMIT}`;
    if (declined?.some(({ name }) => name === item.name)) return "the model passed it over";
    return score < plausibleAt(LIKELY) ? "not likely enough" : "another skill covers the same";
  };
  // A negative example is why its author most often comes here, so it is not lost among the rest.
  return [...unpicked.filter(({ isRuledOut }) => isRuledOut), ...unpicked.filter(({ score }) => score > 0)]
    .slice(0, NEAR_MISSES)
    .map(pickOf)
    .map((miss) => (miss.score > 0 ? { ...miss, why: `${miss.why}; ${causeOf(miss)}` } : miss));
}

/** The records that the prompt's words fit best, of those that the selector is never shown. */
async function leftOut(store: Store, prose: string, given: Set<string>, { elsewhere }: Scoping, view?: string) {
  const inView = view ? viewFilter(store.views.get(view)) : () => true;
  const matches = await store.index.rank(prose, NEAR_MISSES, { everyKind: true });
  return matches.flatMap(({ item, score }) => {
    const record = store.records.find(item.name);
    if (!record || score === 0 || given.has(record.name)) return [];
    if (elsewhere.has(record.name)) return { ...item, why: "limited to other repositories" };
    if (!isAdvertisable(record))
      return { ...item, why: `never offered by itself; it loads when named, as $${item.name}` };
    return inView(record) ? [] : { ...item, why: `not in the View ${view}` };
  });
}

export async function tryPrompt(store: Store, request: PromptRequest) {
  const { prompt, earlier, project, touched, view, useModel } = request;
  const ids = view ? store.lookups.idsInView(view) : undefined;
  const scoping = store.lookups.scopingIn(request.repository);
  const { prose, ...loads } = await loadsOf(store, prompt, scoping);
  const known = new Set(loads.loaded.map(({ record }) => record.name));
  const stage = { threshold: DEFAULT_THRESHOLD, shortlist: DEFAULT_SHORTLIST };
  const model = useModel ? teamModel(store, prose, stage) : undefined;
  const situation = {
    prompt: prose,
    earlier,
    touched,
    project: projectOf([...project, ...touched], project.filter(isDependency)),
  };
  const pool = await store.index.pool({ ids, without: scoping.without });
  const question = offerQuestion(situation, pool, { inFull: known }, { hasModel: Boolean(model) });
  const selection = await select(question, model);

  const given = known.union(new Set(selection.picks.map(({ item }) => item.name)));
  const unpicked = question.rank(DEFAULT_SHORTLIST).filter(({ item }) => !given.has(item.name));
  return {
    ...loads,
    offers: selection.picks,
    misses: nearMisses(unpicked, selection),
    leftOut: await leftOut(store, prose, given, scoping, view),
    modelFailure: selection.failure,
  };
}
