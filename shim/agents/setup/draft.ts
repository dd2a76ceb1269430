// Changes deep in a settings file, made so that undoing them leaves what the user had.
import type * as z from "zod";
import { type Changes, type Extra, openConfig } from "./config-file.ts";
import type { FileChange, Job } from "./edit.ts";

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;

export function openDraft<Values>(path: string, schema: z.ZodType<Values>, { ownIn }: Job) {
  const { values, edited, unreadable } = openConfig(path, schema);
  const draft: Changes = structuredClone(values);
  const own = ownIn(path);
  const get = (keys: string[]): unknown => keys.reduce((at: unknown, key) => Object(at)[key], draft);

  function set(keys: string[], value: unknown): void {
    if (isEmpty(get(keys))) own.add(keys.join("/"));
    const parent = keys.slice(0, -1);
    if (parent.length > 0 && (!get(parent) || isEmpty(get(parent)))) set(parent, {});
    (get(parent) as Changes)[keys.at(-1)!] = value;
  }

  /** Takes with it each list or object that is left empty, unless the user had it so. */
  function drop(keys: string[]): void {
    if (get(keys) === undefined) return;
    const [parent, key] = [keys.slice(0, -1), keys.at(-1)!];
    const holder = get(parent) as Changes;
    if (own.has(keys.join("/"))) holder[key] = Array.isArray(holder[key]) ? [] : {};
    else delete holder[key];
    if (parent.length > 0 && isEmpty(holder)) drop(parent);
  }

  function setList(keys: string[], items: unknown[]): void {
    if (items.length > 0) set(keys, items);
    else if (!isEmpty(get(keys))) drop(keys);
  }

  /** Of the items that are `ours`, leaves the `wanted` in a list. Those that it has at the first setup are the user's. */
  function grant(keys: string[], { ours, wanted, isFirst }: { ours: string[]; wanted: string[]; isFirst: boolean }) {
    const list = (get(keys) ?? []) as string[];
    if (isFirst) for (const item of ours) if (list.includes(item)) own.add(item);
    const kept = list.filter((item) => wanted.includes(item) || !ours.includes(item) || own.has(item));
    setList(keys, [...kept, ...wanted.filter((item) => !list.includes(item))]);
  }

  /** `refused` is what the agent cannot read in this file. */
  function change(refused: Extra[] = []): FileChange {
    const dropped = Object.keys(values).map((key) => [key, undefined]);
    return { path, text: edited({ ...Object.fromEntries(dropped), ...draft }), unreadable: unreadable(refused) };
  }
  return { path, values, own, get, set, drop, setList, grant, change };
}
export type Draft = Omit<ReturnType<typeof openDraft>, "values">;
