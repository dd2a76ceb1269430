import { InstalledSources } from "../features/gather/sources.ts";
import { Decisions } from "../features/selection/decisions.ts";
import type { Offer } from "../features/selection/offers.ts";
import { Projects } from "../features/selection/project.ts";
import { Sidecar } from "../features/sidecar/sidecar.ts";

/** What outlasts an event, for as long as the process does. Nothing in it is needed to resume a conversation. */
export class Memory {
  readonly lifetime: AbortSignal;
  readonly decisions: Decisions;
  readonly sidecar = new Sidecar();
  readonly projects = new Projects();
  readonly gatherSources = new InstalledSources();
  /** Skills that fitted the last prompt, past its cap. */
  nextBest: Offer[] = [];
  /** The files that `paths` were last tried against, so that a round which touches no other costs nothing. */
  triedFiles = "";
  /** Advice on this round's tool calls. */
  readonly hints = new Set<string>();

  constructor(lifetime: AbortSignal) {
    this.lifetime = lifetime;
    this.decisions = new Decisions(lifetime);
  }
}
