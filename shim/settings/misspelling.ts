import { diffChars } from "diff";
import { mappingOf } from "./layer.ts";
import { KEYS, type SettingKey } from "./schema.ts";

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");
const groupOf = (name: string): string => plain(name.slice(0, name.lastIndexOf(".") + 1));
const leafOf = (name: string): string => plain(name.slice(name.lastIndexOf(".") + 1));

/** A wrong letter counts as two edits, and so do two that have changed places. */
const isNear = (given: string, known: string): boolean =>
  diffChars(given, known, { maxEditLength: known.length > 6 ? 3 : 2 }) !== undefined;

const isAlone = (key: SettingKey, partOf: (name: string) => string): boolean =>
  KEYS.every((other) => other === key || partOf(other) !== partOf(key));

function mayMean(name: string, key: SettingKey): boolean {
  const [group, leaf] = [groupOf(name), leafOf(name)];
  const isInGroup = isNear(group, groupOf(key));
  const isLikeLeaf =
    isNear(leaf, leafOf(key)) || leaf.startsWith(leafOf(key)) || (leaf.length > 3 && leafOf(key).startsWith(leaf));
  return (
    isNear(plain(name), plain(key)) ||
    // `usage: false`
    isNear(plain(name), groupOf(key)) ||
    // `usage.optOut`
    (isInGroup && isAlone(key, groupOf)) ||
    // A line that is indented too little, or put under another group.
    (isLikeLeaf && (isInGroup || group === "" || isAlone(key, leafOf)))
  );
}

/** The settings that a key which is none may have been meant for. */
export function keysMeantBy(name: string, value: unknown): SettingKey[] {
  const inner = Object.keys(mappingOf(value) ?? {}).map((one) => `${name}.${one}`);
  return KEYS.filter((key) => (inner.length > 0 ? inner : [name]).some((one) => mayMean(one, key)));
}

/** The one of those keys that is spelt most like the name, or their group if the name is that of a group. */
export function nearestTo(name: string, value: unknown, keys: SettingKey[]): string | undefined {
  const isGroup = mappingOf(value) !== undefined;
  const editsTo = (known: string) =>
    diffChars(plain(name), plain(known)).reduce(
      (sum, { added, removed, count }) => sum + (added || removed ? count : 0),
      0,
    );
  return keys.map((key) => (isGroup ? key.split(".")[0]! : key)).sort((a, b) => editsTo(a) - editsTo(b))[0];
}
