import type { Principal } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { LINK_HOLDER } from "../access/principals.ts";
import type { Core } from "./core.ts";
import { Store } from "./store.ts";

/** The only way from a request to the catalog: it takes a credential, and gives its holder's store. */
export class Gate {
  readonly sessions: Core["sessions"];
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
    this.sessions = core.sessions;
  }

  #storeOf(principal: Principal | undefined): Store | undefined {
    return principal && new Store(this.#core, principal);
  }

  withToken(token: string): Store | undefined {
    return this.#storeOf(this.#core.tokens.identify(sha256(token)));
  }

  withSession(id: string): Store | undefined {
    return this.#storeOf(this.sessions.identify(id));
  }

  withLink(key: string): { store: Store; view: string } {
    return { view: this.#core.shares.viewOf(key), store: new Store(this.#core, LINK_HOLDER) };
  }
}
