// What a skill's files refer to, and will not find.
import type { Finding } from "../api/checks.ts";
import { rewording } from "../records/flat.ts";
import { isWithin, route, type Tree } from "../records/layout.ts";
import { follow, type Mention, targetOf } from "../records/mentions.ts";
import { type Fault, findingsAt } from "./text-files.ts";

const NOT_FLAT =
  "This path works where Sluice serves the skill, but not in a pulled or shared copy, which cannot follow it out of " +
  "the skill's folder; write it as one relative path from the script's own folder";

export function findBrokenLinks(
  tree: Tree,
  name: string,
  { file: { path: file }, place }: Tree["files"][number],
  text: string,
  mentions: Mention[],
): Finding[] {
  const isOutside = (path: string) => !isWithin(tree.folder, path);
  const isOwn = !isOutside(place);
  const leadsOut = mentions.some((one) => {
    const followed = one.kind === "text" ? undefined : follow(one, place, tree.has);
    return followed?.reading.path && isOutside(followed.found);
  });

  function faultOf(mention: Mention): string | undefined {
    const [reading] = mention.readings;
    const target = targetOf(reading!);
    if (follow(mention, place, tree.has)) {
      const flat = tree.layout && rewording(tree, name, place, mention);
      return flat && !flat.path ? NOT_FLAT : undefined;
    }
    if (mention.kind === "link") {
      const fault = isOutside(target)
        ? "leaves the skill's folder, and what it names does not come along"
        : "leads to no file";
      return `The link to ${reading!.path} ${fault}`;
    }
    // A folder above the script is only a step, if the script goes on from there to something that comes along.
    if (mention.kind !== "computed" || !isOutside(target) || (!reading!.path && (leadsOut || !isOwn))) return undefined;
    return `The script reaches ${route(tree.folder, target)}, outside the skill's folder, and that does not come along`;
  }

  const faults = mentions.flatMap((mention): Fault[] => {
    const message = faultOf(mention);
    return message ? [{ at: mention.readings[0]!.start, message }] : [];
  });
  return findingsAt("link", file, text, faults);
}
