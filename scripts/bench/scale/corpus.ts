import { crc32 } from "node:zlib";
import { skill, writeTree } from "../../../test/support/files.ts";

const LETTERS = "bcdfghjklmnpqrstvwxz";

/** A catalog of any size. Each further copy of a real skill respells a third of its long words, so the vocabulary grows too. */
export function corpusOf(skills) {
  const nameOf = (n) => `${skills[n % skills.length].name.slice(0, 50).replace(/-$/, "")}-${n}`;
  function respelt(n, text) {
    const copy = Math.floor(n / skills.length);
    return text.replace(/[a-z]{8,}/g, (word) =>
      copy > 0 && crc32(word + copy) % 3 === 0 ? word + LETTERS[copy % 20] : word,
    );
  }
  function textOf(n, edition) {
    const { description, body } = skills[n % skills.length];
    return skill(nameOf(n), JSON.stringify(respelt(n, description)), `${respelt(n, body)}\nEdition ${edition}.`);
  }
  return {
    nameOf,
    /** What the catalog would keep of one. */
    recordOf(n) {
      const { description, signature } = skills[n % skills.length];
      return { name: nameOf(n), description: respelt(n, description), signature: respelt(n, signature) };
    },
    /** Writes `count` skills from the one at `first`. Another edition is a change to each. */
    write(folder, { first = 0, count, edition = 0 }) {
      for (let n = first; n < first + count; n++) writeTree(folder, { [`${nameOf(n)}/SKILL.md`]: textOf(n, edition) });
      return folder;
    },
  };
}
