import type { Kind } from "./markers.ts";
import type { Pattern } from "./scanner.ts";
import { leadOf, type Secret } from "./secret.ts";

export type Rule = Pattern<Secret>;

/** If the pattern has groups, only the last one that matched is secret. */
export const rule = (
  kind: Kind,
  starts: string,
  rest: string,
  confirm?: (text: string, lead: string) => boolean,
): Rule => ({
  starts,
  rest,
  read({ indices, input }) {
    const [start, end] = indices!.findLast(Boolean)!;
    return (confirm?.(input.slice(start, end), leadOf(input, start)) ?? true) ? { start, end, kind } : undefined;
  },
});
