// Where skills' folders are built before they take their places.
import { mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { rename } from "../../lib/files.ts";
import { lstatOf, recoverFolders, removeTree } from "../../lib/folders.ts";

const placesFor = (folder: string) => ({
  beside: join(dirname(folder), `.${basename(folder)}.sluice-staging`),
  inside: join(folder, ".sluice-staging"),
});

/** Undoes what a killed pull left half done. Returns the old copies that it could not put back. */
export function clearStaging(folder: string): string[] {
  return Object.values(placesFor(folder)).flatMap((place) => {
    const stats = lstatOf(place);
    // A repository can bring a link of that name.
    if (stats && !stats.isDirectory()) rmSync(place);
    const stranded = recoverFolders(folder, place);
    if (stats && stranded.length === 0) removeTree(place);
    return stranded;
  });
}

/** Beside the skills folder, since some agents search hidden folders too. Inside it, if no rename gets from there. */
export function openStaging(folder: string): string {
  const { beside, inside } = placesFor(folder);
  try {
    mkdirSync(inside, { mode: 0o700 });
    rename(inside, beside);
    return beside;
  } catch {
    return inside;
  }
}
