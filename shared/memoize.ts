/**
 * Keeps a function's results, and starts afresh once it has `most` of them.
 *
 * @example const stemOf = memoize(10_000, stem);
 */
export function memoize<Key, Value>(most: number, compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= most) known.clear();
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}
