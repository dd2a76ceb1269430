/** One line without control characters, so that an author's text cannot restyle a terminal or start a new item. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

/** At most `max` UTF-16 units, with an ellipsis where text was cut, and never half a surrogate pair. */
export const clip = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** Orders by UTF-16 unit. Unlike `localeCompare`, it gives the same order on every machine. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** The longest that any of some texts may be, when the short ones pass on what they do not use. */
export function fairShare(lengths: number[], budget: number): number {
  let left = budget;
  for (const [at, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
