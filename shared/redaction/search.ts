import { ANSI, stripAnsi } from "../ansi.ts";
import { escapedStrings, findInStrings, keepToScalars } from "./json.ts";
import { MARKER } from "./markers.ts";
import type { Finder, Secret } from "./secret.ts";

/** How many times JSON inside a string of JSON is opened. */
const DEPTH = 5;

/** In order and without overlaps. Where two overlap, the first names both. */
function merge(secrets: Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

/** The secrets that start in none of the spans, which are in order. */
function startingOutside(spans: { start: number; end: number }[], secrets: Secret[]): Secret[] {
  let next = 0;
  return secrets
    .sort((a, b) => a.start - b.start)
    .filter(({ start }) => {
      while (next < spans.length && spans[next]!.end <= start) next++;
      return next === spans.length || start < spans[next]!.start;
    });
}

/** What was masked before stays as it is: no secret starts in a marker or against its end, and none ends in one. */
function withoutMarkers(text: string, secrets: Secret[]): Secret[] {
  if (secrets.length === 0) return secrets;
  const markers = Array.from(text.matchAll(MARKER), ({ 0: marker, index }) => ({
    start: index,
    end: index + marker.length + 1,
  }));
  const cutsMarker = ({ end }: Secret): boolean =>
    /\[REDACTED(?::[a-z-]*)?$/.test(text.slice(Math.max(0, end - 32), end));
  return markers.length === 0 ? secrets : startingOutside(markers, secrets).filter((secret) => !cutsMarker(secret));
}

function searchPlainText(text: string, find: Finder, depth: number): Secret[] {
  const strings = depth < DEPTH ? escapedStrings(text) : [];
  // What starts further inside such a string is found in its unescaped text, where it ends in the right place.
  const insides = strings.map(({ start, end }) => ({ start: start + 1, end }));
  const found = withoutMarkers(text, find(text));
  const outer = merge(keepToScalars(text, startingOutside(insides, found)));
  if (strings.length === 0) return outer;
  return merge(outer.concat(findInStrings(text, strings, (said) => search(said, find, depth + 1))));
}

/** Only what the terminal's commands carry, such as a title or a link's address, each at its own offset. */
function commandsIn(text: string): string {
  let carried = "";
  for (const { 0: code, index } of text.matchAll(ANSI)) {
    if (code[1] === "]") carried = carried.padEnd(index + 2, "\n") + code.slice(2, code.endsWith("\\") ? -2 : -1);
  }
  return carried;
}

/**
 * The secrets that `find` tells, in order and apart. Neither colour codes, as in `grep --color` and `jq` output,
 * nor the escapes of JSON hide one.
 */
export function search(text: string, find: Finder, depth = 0): Secret[] {
  const plain = stripAnsi(text);
  const secrets = searchPlainText(plain, find, depth);
  if (plain.length === text.length) return secrets;

  const codes = text.matchAll(ANSI);
  let code = codes.next().value;
  let skipped = 0;
  const original = (position: number): number => {
    for (; code && code.index - skipped <= position; code = codes.next().value) skipped += code[0].length;
    return position + skipped;
  };
  const shown = secrets.map((secret) => ({
    ...secret,
    start: original(secret.start),
    end: original(secret.end - 1) + 1,
  }));
  return merge(shown.concat(searchPlainText(commandsIn(text), find, depth)));
}
