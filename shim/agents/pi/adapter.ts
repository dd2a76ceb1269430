import { homedir } from "node:os";
import { newerFormat } from "../../../shared/errors.ts";
import { markedLine } from "../../../shared/marks.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { snapshotsIn } from "../../catalog/snapshot-cache.ts";
import type { Wanted } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { choiceOf, type Turn, turnOf } from "../../conversation/conversation.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import { type Choice, historyOf, type Marker } from "../../conversation/marker.ts";
import type { PathMode } from "../../conversation/paths.ts";
import { activate } from "../../features/activation/activate.ts";
import { type Prepared, prepare, rechecked } from "../../features/activation/prepare.ts";
import { logOutcomes, type Outcomes, transcriptOf } from "../../features/activation/reporting.ts";
import { whyOf } from "../../features/activation/requests.ts";
import { countPrompt, countReads } from "../../features/activation/usage.ts";
import { withdrawalNotes } from "../../features/activation/withdrawals.ts";
import { renderAdvertisement } from "../../features/selection/advertisement.ts";
import type { Decisions } from "../../features/selection/decisions.ts";
import { earlierOffers, type Offer, SkillSelection } from "../../features/selection/offers.ts";
import { skillSearchTool } from "../../features/selection/search.ts";
import { lazily } from "../../lib/lazily.ts";
import { finishesWithin, inBackground } from "../../lib/waiting.ts";
import type { Addition } from "./host/host.ts";
import { MESSAGE_TYPE, type Session } from "./host/session.ts";
import { Refusal } from "./host/submission.ts";
import type { Runtime } from "./runtime.ts";

const GUIDANCE = `Skills are written procedures for particular tasks. Those that may suit a request are listed after it in \
<sluice-skills>, and stay available. If one fits, read its location, or skill://NAME, before you start. If none fits \
and a skill would help, call skill_search. A <sluice-loaded> block holds a skill in full: follow it, and do not read it \
again. Paths in a skill are relative to the folder of its location.`;

const LEAST_SELECTION_MS = 2000;

const loadAddresses = lazily(() => import("../../features/activation/skill-address.ts"));
const loadCompleter = lazily(() => import("./menu.ts"));

/** Joins `$name` loading and automatic selection to the host's events. */
export function wireSkills(runtime: Runtime, decisions: Decisions): void {
  const { host, notices, workspaceOf, signal } = runtime;
  const selection = new SkillSelection(runtime, decisions);
  const accepted = new Map<string, Wanted>();
  /** What the prompts of the current run have loaded, in case it is compacted. */
  let ofRun: Prepared["opened"] = [];
  let isInUse = false;
  let hasCompleter = false;
  let hasHostSkills = false;

  /** With no source and no skills there is no tool and no guidance. Once there are, both stay. */
  async function open(session: Session): Promise<Workspace> {
    const workspace = await workspaceOf(session);
    hasHostSkills ||= host.skillPaths().length > 0;
    if (!isInUse && (hasHostSkills || workspace.catalog.configured.some(({ id }) => id !== "host"))) {
      isInUse = true;
      host.addTool(skillSearchTool(workspaceForSearch));
    }
    return workspace;
  }

  async function workspaceForSearch(session: Session): Promise<Workspace> {
    const workspace = await workspaceOf(session);
    await workspace.catalog.team?.checkBefore("offer");
    return workspace;
  }

  function additionOf(blocks: string[], loaded: Choice[], offers: Offer[], mode: PathMode): Addition | undefined {
    const records = offers.map(({ item }) => item);
    const texts = [...blocks, ...(offers.length > 0 ? [renderAdvertisement(records, mode)] : [])];
    if (texts.length === 0) return undefined;
    inBackground(signal, () => Promise.allSettled(records.map((record) => record.source.isLocal || record.open())));
    const advertised = offers.map(({ item, why }) => choiceOf(item, why));
    return { text: texts.join("\n\n"), marker: { format: ENTRY_FORMAT, loaded, advertised } satisfies Marker };
  }

  function tellOfWithdrawals(turn: Turn, { team }: Catalog, session: Session): string[] {
    const notes = withdrawalNotes(turn, team);
    for (const { forUser } of notes) if (forUser) notices.once(session, forUser);
    return notes.map(({ forModel }) => forModel);
  }

  function log(outcomes: Outcomes, { settings }: Workspace, session: Session): void {
    const problem = logOutcomes(outcomes, settings.values);
    if (problem) notices.once(session, problem);
  }

  async function send(ready: Prepared, workspace: Workspace, session: Session, arriving: string, leftMs: number) {
    const prepared = await rechecked(ready, workspace.catalog);
    notices.review(session, workspace);
    const turn = turnOf(session, workspace.settings.values, arriving);
    const format = session.latestFormat();
    if (format > ENTRY_FORMAT)
      notices.once(session, newerFormat("A choice stored in this conversation", format, ENTRY_FORMAT).message);
    const { blocks, covered, ...done } = await activate(prepared, workspace.catalog, turn);
    const outcomes = { ...done, failures: prepared.failures };
    ofRun.push(...prepared.opened);
    for (const { query, reason } of prepared.failures)
      session.tell(`Sluice: ${query} was not loaded. ${markedLine(reason)}`, "warning");
    host.transcript.add(transcriptOf(outcomes, turn.pathMode));
    log(outcomes, workspace, session);

    // What the user named must not be lost to a slow choice of what they did not.
    const selecting = selection.forPrompt(ready.prose, workspace, session, turn, covered);
    const offers = (await finishesWithin(selecting, leftMs)) ? await selecting : [];
    const loaded = done.loaded.map((one) => choiceOf(one.record, whyOf(one)));
    countPrompt(
      workspace.catalog,
      done,
      offers.map(({ item }) => item),
    );
    return additionOf(
      [...tellOfWithdrawals(turn, workspace.catalog, session), ...blocks],
      loaded,
      offers,
      turn.pathMode,
    );
  }

  host.onSessionStart(async (session) => {
    const { catalog } = await open(session);
    inBackground(signal, () => catalog.prepare());
    if (!session.isInteractive || hasCompleter) return;
    hasCompleter = true;
    const { addCompleter, referenceCompleter } = await loadCompleter();
    addCompleter(
      session,
      referenceCompleter(async () => (await open(session)).catalog, accepted),
    );
  });

  host.onPrompt({
    async prepare(prompt, session, { progress, mayRefuse }) {
      const endsAt = Date.now() + host.promptBudgetMs;
      progress("Fetching the skill catalog");
      const workspace = await open(session);
      await workspace.catalog.prepare();
      const prepared = await prepare(prompt, workspace, { accepted, progress, mayRefuse, endsAt });
      for (const warning of prepared.warnings) notices.once(session, warning);
      notices.review(session, workspace);

      const failures = prepared.failures.filter(({ blocks }) => blocks);
      if (failures.length > 0 && mayRefuse) {
        log({ failures }, workspace, session);
        throw new Refusal(failures.map(({ query, reason }) => `${query}: ${markedLine(reason)}`).join("\n"));
      }
      accepted.clear();
      const leftMs = Math.max(LEAST_SELECTION_MS, endsAt - Date.now());
      return (current, arriving) => send(prepared, workspace, current, arriving, leftMs);
    },
    async addBetweenTurns(session) {
      const { catalog, settings } = await workspaceOf(session);
      // A long run is activity too, and must hear of a revocation.
      await catalog.team?.prepare();
      const nextBest = selection.betweenTurns(settings.values);
      if (nextBest.length > 0) await catalog.team?.checkBefore("offer");
      const turn = turnOf(session, settings.values);
      const offers = nextBest.filter(({ item }) => !catalog.objectionTo(item));
      countPrompt(
        catalog,
        { loaded: [], reused: [] },
        offers.map(({ item }) => item),
      );
      return additionOf(tellOfWithdrawals(turn, catalog, session), [], offers, turn.pathMode);
    },
    async restore(session) {
      const { catalog, settings } = await open(session);
      const turn = turnOf(session, settings.values);
      const { opened } = await rechecked({ opened: ofRun, failures: [] }, catalog);
      const { blocks, covered } = await activate({ opened, failures: [] }, catalog, turn);
      const lost = earlierOffers(catalog, turn).lost.filter(({ item }) => !covered.has(item.name));
      return additionOf(
        blocks.filter((block) => !turn.sees(block)),
        [],
        lost,
        turn.pathMode,
      )?.text;
    },
    onNewRun() {
      ofRun = [];
    },
    async systemPrompt(session) {
      const { values } = (await open(session)).settings;
      return isInUse
        ? { guidance: GUIDANCE, dropsHostSkills: hasHostSkills && values["selection.enabled"] }
        : undefined;
    },
  });

  // A check in the background ends after its prompt has gone, so its outcome is told when the run ends.
  host.onRunEnd(async (session) => {
    const workspace = await workspaceOf(session);
    notices.review(session, workspace);
    const turn = turnOf(session, workspace.settings.values);
    tellOfWithdrawals(turn, workspace.catalog, session);
    if (turn.history.loaded.size + turn.history.read.length === 0) return;
    // A quick answer can come before the check has.
    inBackground(signal, async () => {
      await workspace.catalog.team?.revalidate();
      tellOfWithdrawals(turn, workspace.catalog, session);
    });
  });

  // A snapshot may still be on its way, so a tool call that touches one waits for it.
  host.beforeToolCall(async (tool, input, session) => {
    const workspace = await workspaceOf(session);
    const isAddress = tool === "read" && /^skill:/i.test(String(input.path));
    const path = isAddress
      ? await (await loadAddresses()).fileAt(String(input.path), workspace, historyOf(session.markers()))
      : undefined;
    const text = `${path ?? input.path} ${input.command}`.replaceAll("~/", () => `${homedir()}/`);
    for (const source of workspace.catalog.sources) await source.ensureMentioned?.(text);
    if (snapshotsIn(text).length > 0) notices.review(session, workspace);
    const read = countReads(workspace.catalog, text, () => historyOf(session.markers()));
    if (read.length > 0)
      host.remember(MESSAGE_TYPE, { format: ENTRY_FORMAT, loaded: [], advertised: [], read } satisfies Marker);
    return path ? { path } : undefined;
  });
}
