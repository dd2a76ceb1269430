import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Review } from "../../shared/api/reviews.ts";
import { sha256 } from "../../shared/digest.ts";
import { storedJson } from "../lib/files.ts";

const Shown = z.object({ id: z.int(), name: z.string(), snapshot: z.string(), liveVersion: z.int().nullable() });
type Shown = z.infer<typeof Shown>;

const file = storedJson(1, { sights: z.array(Shown) });

/** The name is a digest, so that none of the team's text outlasts a logout. */
const toShown = (review: Review): Shown => Shown.parse({ ...review, name: sha256(review.name) });

/** The submissions that this machine last showed of one Worker. A name or `--all` stands for those and no newer. */
export class ShownReviews {
  readonly #path: string;
  readonly #hasShownAny: boolean;
  #byName: Map<string, Shown[]>;

  constructor(home: string, url: string) {
    this.#path = join(home, "reviews", `${sha256(url).slice(0, 16)}.json`);
    this.#hasShownAny = existsSync(this.#path);
    this.#byName = Map.groupBy(file.read(this.#path)?.sights ?? [], ({ name }) => name);
  }

  #save(): void {
    file.write(this.#path, { sights: [...this.#byName.values()].flat() });
  }

  #of(review: Review): Shown[] {
    return this.#byName.get(toShown(review).name) ?? [];
  }

  #find(review: Review): Shown | undefined {
    return this.#of(review).find(({ id, snapshot }) => id === review.id && snapshot === review.snapshot);
  }

  noteQueue(waiting: Review[]): void {
    this.#byName = Map.groupBy(waiting.map(toShown), ({ name }) => name);
    this.#save();
  }

  noteOne(review: Review): void {
    const shown = toShown(review);
    const others = review.state === "pending" ? this.#of(review).filter(({ id }) => id !== review.id) : [];
    this.#byName.set(shown.name, [...others, shown]);
    this.#save();
  }

  /** Once a name is decided here, its next submission is not in the place of one that was shown. */
  forget(decided: Review[]): void {
    for (const review of decided) {
      const left = this.#of(review).filter(({ id }) => id > review.id);
      this.#byName.set(toShown(review).name, left);
    }
    if (this.#hasShownAny) this.#save();
  }

  /** Why a name, or `--all`, may not mean this submission. */
  doubt(review: Review, chosenBy: "name" | "all"): string | undefined {
    if (this.#find(review)) return undefined;
    const earlier = this.#of(review).at(-1);
    if (earlier) return `is not what you were shown, which was review ${earlier.id}`;
    // The earlier one may have been read in the console, or on another machine.
    if (review.replaces) return `has taken the place of review ${review.replaces}`;
    if (chosenBy === "all" && this.#hasShownAny) return "is not among those that you were shown";
  }

  /** Whether its diff was shown against another version than is live now. */
  isOutdated(review: Review): boolean {
    const shown = this.#find(review);
    return shown !== undefined && shown.liveVersion !== review.liveVersion;
  }
}
