import type { Kind } from "./markers.ts";
import { type Pattern, scannerFor } from "./scanner.ts";
import { type Finder, leadOf } from "./secret.ts";

/** If its pattern has groups, only the last one that matched is secret. */
export interface Rule extends Pattern {
  kind: Kind;
  confirm?(text: string, lead: string): boolean;
}

export const rule = (kind: Kind, starts: string, rest: string, confirm?: Rule["confirm"]): Rule => ({
  kind,
  starts,
  rest,
  confirm,
});

export function finderFor(rules: Rule[]): Finder {
  const scan = scannerFor(rules);
  return (text) =>
    scan(text).flatMap(([{ kind, confirm }, match]) => {
      const [start, end] = match.indices!.findLast(Boolean)!;
      return (confirm?.(text.slice(start, end), leadOf(text, start)) ?? true) ? [{ start, end, kind }] : [];
    });
}
