/**
 * Every number that shapes a ranking. `npm run bench:ranking` cross-validates them.
 * A change to `index` needs a new `SEGMENT_FORMAT`, since an index holds their result.
 */
export const TUNING = {
  index: {
    /** BM25F: a field's weight against the description's, and how quickly repeats stop counting. */
    name: 3.5,
    body: 0.15,
    k1: 1.6,
  },
  query: {
    /** What each counts for, against a telling word. */
    everydayWord: 0.5,
    wordPair: 0.3,
    partOfName: 0.3,
    /** How quickly repeats of a word stop counting, which damps pasted logs and code. */
    k3: 3,
    /** A prompt opens with what it is about: its first word counts double, and this far in, one and a half times. */
    openingWords: 30,
  },
};
