import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { MOST_BYTES_IN_BATCH, Savings, sumSavings } from "../../../shared/api/savings.ts";
import type { UsageCount, Use } from "../../../shared/api/usage.ts";
import { LIMITS, MiB } from "../../../shared/limits.ts";
import { RecordName } from "../../../shared/records/names.ts";
import { shared } from "../../../shared/shared-run.ts";
import { parseJson, readText, rename, tryOr } from "../../lib/files.ts";
import { namesIn } from "../../lib/leftovers.ts";
import { isOld } from "../source.ts";
import type { TeamClient } from "./client.ts";

const SEND_INTERVAL_MS = 5 * 60_000;
/** Weeks of use. Past this, with no Worker to tell, counting stops. */
const MAX_BYTES = 1 * MiB;
const OPEN = "open.jsonl";

const UseLine = z.object({
  at: z.number(),
  use: z.enum(["offered", "loaded", "named"]),
  name: RecordName,
  version: z.int().positive(),
});
const Line = z.union([UseLine, z.object({ at: z.number(), savings: Savings.partial() })]);
type Line = z.infer<typeof Line>;

const linesOf = (path: string, most?: number) =>
  readText(path)
    .split("\n", most)
    .flatMap((line) => Line.safeParse(parseJson(line)).data ?? []);

function countsIn(lines: Line[]): UsageCount[] {
  const counts = new Map<string, UsageCount>();
  for (const { use, name, version } of lines.filter((line) => "use" in line)) {
    const count = counts.get(`${name}@${version}`) ?? { name, version, offered: 0, loaded: 0, named: 0 };
    count[use]++;
    counts.set(`${name}@${version}`, count);
  }
  return [...counts.values()];
}

/**
 * Counts of use, on their way to the Worker. Every session appends to one file. A batch is that file under a new name,
 * which is also its id, so that one sent twice counts once.
 */
export class UsageLog {
  readonly #folder: string;
  readonly #client: TeamClient;

  constructor(folder: string, client: TeamClient) {
    this.#folder = folder;
    this.#client = client;
  }

  count(use: Use, records: { name: string; version?: number }[]): void {
    this.#append(records.map(({ name, version }) => ({ use, name, version })));
  }

  countBytes(savings: Partial<Savings> = {}): void {
    if (Object.values(savings).some(Boolean)) this.#append([{ savings }]);
  }

  /** A count is not worth an error, so this never throws. */
  #append(entries: object[]): void {
    if (entries.length === 0) return;
    const path = join(this.#folder, OPEN);
    const lines = entries.map((entry) => `${JSON.stringify({ at: Date.now(), ...entry })}\n`);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < MAX_BYTES)
        appendFileSync(path, lines.join(""), { mode: 0o600 });
    } catch {}
  }

  /** Whether counts have waited for some minutes, or a batch has failed to go and no newer ones wait. */
  get isDue(): boolean {
    const names = namesIn(this.#folder);
    if (!names.includes(OPEN)) return names.length > 0;
    return tryOr(() => isOld(linesOf(join(this.#folder, OPEN), 1)[0]?.at, SEND_INTERVAL_MS), false);
  }

  async sendIfDue(): Promise<void> {
    if (this.isDue) await this.send();
  }

  /** What fails to go stays for the next time. */
  readonly send = shared(async () => {
    try {
      for (const name of readdirSync(this.#folder)) if (name !== OPEN) await this.#sendBatch(join(this.#folder, name));
      const batch = join(this.#folder, randomUUID());
      rename(join(this.#folder, OPEN), batch);
      await this.#sendBatch(batch);
    } catch {}
  });

  async #sendBatch(path: string): Promise<void> {
    const lines = linesOf(path);
    const counts = countsIn(lines);
    const savings = lines.flatMap((line) => ("savings" in line ? line.savings : []));
    for (let at = 0; at < Math.max(counts.length, Math.sign(savings.length)); at += LIMITS.pageRecords) {
      await this.#client.reportUsage({
        id: `${basename(path)}.${at}`,
        counts: counts.slice(at, at + LIMITS.pageRecords),
        savings: at === 0 && savings.length > 0 ? sumSavings(savings, MOST_BYTES_IN_BATCH) : undefined,
      });
    }
    rmSync(path, { force: true });
  }
}
