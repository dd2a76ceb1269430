/** Lets other work run. The Worker's is `() => scheduler.wait(0)`. */
export type Pause = () => Promise<unknown>;

export const NO_PAUSE: Pause = async () => {};

/** `items.map(work)`, with a pause before every `size` of them. */
export async function mapInSlices<T, R>(
  items: readonly T[],
  size: number,
  pause: Pause,
  work: (item: T, at: number) => R,
): Promise<R[]> {
  const results: R[] = [];
  for (let first = 0; first < items.length; first += size) {
    await pause();
    for (let at = first; at < Math.min(items.length, first + size); at++) results.push(work(items[at]!, at));
  }
  return results;
}
