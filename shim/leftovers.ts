// Deleting from Sluice's own folders, where one thing that will not go must not stop the rest.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../shared/errors.ts";

/** None if the folder is not there. */
export const namesIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];

export const pathsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** 0 if it is not there. */
export const modifiedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether `writeAtomic` began this file before `time`. If it is still there, its writer was killed. */
export const isLeftover = (path: string, time: number): boolean => path.endsWith(".tmp") && modifiedAt(path) <= time;

/** Does `work` for every item, and gives what went wrong. */
export function tryEach<T>(items: Iterable<T>, work: (item: T) => unknown): string[] {
  const problems: string[] = [];
  for (const item of items) {
    try {
      work(item);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return problems;
}
