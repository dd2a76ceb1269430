import type { Principal } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { failureOf } from "../../shared/errors.ts";
import { LINK_HOLDER } from "../access/principals.ts";
import type { Core } from "./core.ts";
import { Store } from "./store.ts";

/** The only way from a request to the catalog: it takes a credential, and gives its holder's store. */
export class Gate {
  readonly sessions: Core["sessions"];
  readonly signIns: Core["signIns"];
  readonly machines: Core["machines"];
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
    this.sessions = core.sessions;
    this.signIns = core.signIns;
    this.machines = core.machines;
  }

  #storeOf(principal: Principal | undefined): Store | undefined {
    return principal && new Store(this.#core, principal);
  }

  async #holderOf(tokenHash: string): Promise<Principal | undefined> {
    const { tokens, identities } = this.#core;
    const holder = tokens.identify(tokenHash);
    if (!holder || !identities.has(holder.id)) return holder;
    await this.signIns.vouchFor(holder);
    // A renewal may have changed their teams.
    return tokens.identify(tokenHash);
  }

  async withToken(token: string): Promise<Store | undefined> {
    const hash = sha256(token);
    return this.#storeOf((await this.#holderOf(hash)) ?? (await this.signIns.identify(hash, "machine")));
  }

  /** Nothing once the session, or what it stands for, has ended. */
  async withSession(id: string): Promise<Store | undefined> {
    const tokenHash = this.sessions.tokenHashOf(id);
    try {
      return this.#storeOf(
        await (tokenHash ? this.#holderOf(tokenHash) : this.signIns.identify(sha256(id), "browser")),
      );
    } catch (error) {
      if (failureOf(error).code === "unauthorized") return undefined;
      throw error;
    }
  }

  withLink(key: string): { store: Store; view: string } {
    return { view: this.#core.shares.viewOf(key), store: new Store(this.#core, LINK_HOLDER) };
  }
}
