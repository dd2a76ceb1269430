import pMap from "p-map";
import type { TeamRecord } from "../../shared/api/records.ts";
import { sha256 } from "../../shared/digest.ts";
import { packArchive, unpackArchive } from "../../shared/records/archive.ts";
import { flatten } from "../../shared/records/flat.ts";
import type { Snapshots } from "./snapshots.ts";

const READS_AT_ONCE = 4;
const SKILL_DIR = `\${CLAUDE_SKILL_DIR}`;

/**
 * What a shared link serves. That is the stored archive, unless the skill must be adapted to a skills folder.
 * Nobody knows where it will be installed, so placeholders become the one that Claude Code fills in, with a note for others.
 */
export class LinkArchives {
  readonly #snapshots: Snapshots;
  readonly #digests = new Map<string, { snapshot: string; digest: string }>();

  constructor(snapshots: Snapshots) {
    this.#snapshots = snapshots;
  }

  async #adapted({ name, snapshot, layout }: TeamRecord): Promise<Uint8Array> {
    const files = await unpackArchive(await (await this.#snapshots.download(snapshot)).bytes(), snapshot);
    const siblings = layout?.siblings.map((one) => one.name).join(", ");
    return packArchive(
      flatten(files, name, {
        folder: SKILL_DIR,
        note: `In this skill, ${SKILL_DIR} stands for the folder of this file.`,
        keepsArguments: true,
        argumentsNote: "In this skill, $ARGUMENTS stands for the request from the user.",
        remark: siblings && `This skill needs these installed beside it: ${siblings}.`,
      }),
    );
  }

  async body(record: TeamRecord): Promise<BodyInit> {
    return record.adapted ? this.#adapted(record) : (await this.#snapshots.download(record.snapshot)).body;
  }

  async #digestOf(record: TeamRecord): Promise<string | undefined> {
    const { name, snapshot, adapted } = record;
    if (!adapted) return this.#snapshots.digestOf(snapshot);
    if (this.#digests.get(name)?.snapshot !== snapshot)
      this.#digests.set(name, { snapshot, digest: sha256(await this.#adapted(record)) });
    return this.#digests.get(name)!.digest;
  }

  /** One skill whose archive is lost has no digest, and must not fail the index. */
  digestsOf(records: TeamRecord[]): Promise<(string | undefined)[]> {
    return pMap(records, (record) => this.#digestOf(record).catch(() => undefined), { concurrency: READS_AT_ONCE });
  }
}
