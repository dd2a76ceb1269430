import * as z from "zod";
import type { Workspace } from "../../catalog/workspace.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import { schemaOf } from "../../settings/schema.ts";
import type { Host } from "./host/host.ts";
import type { Session } from "./host/session.ts";

const ENTRY_TYPE = "sluice-overrides";
const ORIGIN = "this session";

const Values = z.object({ "codebase.mode": schemaOf("codebase.mode") });
const Entry = z.object({ format: z.literal(ENTRY_FORMAT), session: z.string(), values: Values });
type Values = z.infer<typeof Values>;

/** Settings for one session. They come back when it is resumed, and do not pass to a fork, which has another id. */
export class Overrides {
  readonly #host: Host;
  #held?: { session: string; values: Values };

  constructor(host: Host) {
    this.#host = host;
  }

  of(session: Session): Values {
    const { id } = session;
    if (this.#held?.session !== id) {
      const entries = session.remembered(ENTRY_TYPE, "anywhere").flatMap((entry) => Entry.safeParse(entry).data ?? []);
      this.#held = { session: id, values: entries.findLast((entry) => entry.session === id)?.values ?? {} };
    }
    return this.#held.values;
  }

  replace(session: Session, values: Values): void {
    this.#held = { session: session.id, values };
    this.#host.remember(ENTRY_TYPE, this.#held);
  }

  applyTo(workspace: Workspace, values: Values): Workspace {
    const keys = Object.keys(values);
    if (keys.length === 0) return workspace;
    const { settings } = workspace;
    const layered = {
      values: { ...settings.values, ...values },
      origins: { ...settings.origins, ...Object.fromEntries(keys.map((key) => [key, ORIGIN])) },
      layers: [...settings.layers, { origin: ORIGIN, scope: "session" as const, values }],
    };
    return { ...workspace, settings: { ...settings, ...layered } };
  }
}
