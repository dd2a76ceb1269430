// Deleting from Sluice's own folders, where one thing that will not go must not stop the rest.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../shared/errors.ts";
import { statOf, tryOr } from "./files.ts";

/** None if the folder is not there, or cannot be read. */
export const namesIn = (folder: string): string[] => tryOr(() => readdirSync(folder), []);

export const pathsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** 0 if it is not there, or cannot be reached. */
export const modifiedAt = (path: string): number => statOf(path)?.mtimeMs ?? 0;

/** Whether `writeAtomic` began this file before `time`. If it is still there, its writer was killed. */
export const isLeftover = (path: string, time: number): boolean => path.endsWith(".tmp") && modifiedAt(path) <= time;

/** Does `work`, and gives what went wrong. */
export function attempt(work: () => unknown): string[] {
  try {
    work();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

export const tryEach = <T>(items: Iterable<T>, work: (item: T) => unknown): string[] =>
  [...items].flatMap((item) => attempt(() => work(item)));
