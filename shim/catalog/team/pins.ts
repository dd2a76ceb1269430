import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { TeamRecord } from "../../../shared/api/records.ts";
import { isOutage } from "../../../shared/errors.ts";
import { storedJson } from "../../lib/files.ts";
import { attempt, pathsIn, tryEach } from "../../lib/leftovers.ts";
import type { TeamClient } from "./client.ts";

const pinFile = storedJson(1, {
  record: TeamRecord,
  /** The listing that it was fetched beside. After a restore, a version's number may stand for other content. */
  base: z.string().optional(),
  /** The version that was live. Another may follow a removal that this machine never saw. */
  live: z.int().optional(),
});

/** The earlier versions that were asked for by number, kept so that a pin that has been used once holds offline too. */
export class Pins {
  readonly #folder: string;
  readonly #client: TeamClient;

  constructor(teamFolder: string, client: TeamClient) {
    this.#folder = join(teamFolder, "versions");
    this.#client = client;
  }

  async get(live: TeamRecord, version: number, base: string | undefined, isDown: boolean): Promise<TeamRecord> {
    const path = join(this.#folder, `${live.name}@${version}.json`);
    const stored = pinFile.read(path);
    const held = stored?.base === base ? stored : undefined;
    if (held && (held.live === live.version || isDown)) return held.record;
    try {
      const record = await this.#client.recordAt(live.name, version);
      attempt(() => pinFile.write(path, { record, base, live: live.version }));
      return record;
    } catch (error) {
      if (held && isOutage(error)) return held.record;
      throw error;
    }
  }

  /** Deletes those that are of another listing, or that `isUnwanted` picks. Gives what failed. */
  purge(base: string | undefined, isUnwanted: (record: TeamRecord) => boolean): string[] {
    return tryEach(pathsIn(this.#folder), (path) => {
      const pin = pinFile.read(path);
      if (!pin || pin.base !== base || isUnwanted(pin.record)) rmSync(path, { force: true });
    });
  }
}
