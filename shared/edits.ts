/** Whether so many letters left out, added, changed or swapped turn one word into the other, from these places on. */
export function isWithin(edits: number, typed: string, word: string, from = 0, to = 0): boolean {
  if (Math.abs(typed.length - from - (word.length - to)) > edits) return false;
  let a = from;
  let b = to;
  for (; a < typed.length && typed[a] === word[b]; a++) b++;
  if (a >= typed.length && b >= word.length) return true;
  if (edits === 0) return false;
  const left = edits - 1;
  return (
    isWithin(left, typed, word, a, b + 1) ||
    isWithin(left, typed, word, a + 1, b) ||
    isWithin(left, typed, word, a + 1, b + 1) ||
    (typed[a] === word[b + 1] && typed[a + 1] === word[b] && isWithin(left, typed, word, a + 2, b + 2))
  );
}
