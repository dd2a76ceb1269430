import { InstalledSources } from "../features/gather/sources.ts";
import { Decisions } from "../features/selection/decisions.ts";
import type { Offer } from "../features/selection/offers.ts";
import { Projects } from "../features/selection/project.ts";
import { Sidecar } from "../features/sidecar/sidecar.ts";

/** What outlasts an event, for as long as the process does. Nothing in it is needed to resume a conversation. */
export class Memory {
  readonly lifetime: AbortSignal;
  readonly decisions: Decisions;
  readonly sidecar: Sidecar;
  readonly projects: Projects;
  readonly gatherSources: InstalledSources;
  /** Skills that fitted the last prompt, past its cap. */
  nextBest: Offer[] = [];
  /** The files that `paths` were last tried against, so that a round which touches no other costs nothing. */
  triedFiles = "";
  /** Advice on this round's tool calls. */
  readonly hints = new Set<string>();

  /** Conversations that run side by side have one each, and take from `shared` what belongs to none of them. */
  constructor(lifetime: AbortSignal, shared?: Memory) {
    this.lifetime = lifetime;
    this.decisions = shared?.decisions ?? new Decisions(lifetime);
    this.sidecar = shared?.sidecar ?? new Sidecar();
    this.projects = shared?.projects ?? new Projects();
    this.gatherSources = shared?.gatherSources ?? new InstalledSources();
  }
}
