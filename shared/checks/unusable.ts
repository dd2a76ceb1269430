// Files that would arrive, and be of no use.
import { posix } from "node:path";
import type { Finding } from "../api/checks.ts";
import { isMarkdown } from "../records/kinds.ts";
import { placesOf, type Tree } from "../records/layout.ts";
import { isScript } from "../records/mentions.ts";
import { PATH_CHAR } from "../records/placeholders.ts";
import { type Fault, findingsAt } from "./text-files.ts";

type Placed = Tree["files"][number];

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
const LINK_TEXT = new RegExp(`^${PATH_CHAR}{1,512}$`);
const PATH = new RegExp(`${PATH_CHAR}+`, "g");
/** What stands before a path that is run as a command, with any placeholder for its folder. */
const COMMAND_START = /(?:^|[`;(]|&&|\$ |\b[Rr]un |\b[Ee]xecute )[ \t]*["']?(?:\$?\{\w+\}"?|\$)?$/;

export function findUnusable({ file: { path: file }, place }: Placed, text: string, tree: Tree): Finding[] {
  const isLink = LINK_TEXT.test(text) && /[./]/.test(text);
  const message =
    (LFS_POINTER.test(text) && "This is a Git LFS pointer, and not the file; run `git lfs pull` and publish again") ||
    (isLink &&
      (text.startsWith("../") || tree.has(posix.join(posix.dirname(place), text))) &&
      "This looks like a symbolic link that git checked out as text; check it out with core.symlinks on, or copy the file in") ||
    (/^\S{0,1}#!.*\r\n/.test(text) &&
      "The script's lines end in CRLF, so its #! line will not run on Linux or macOS; save it with LF") ||
    (/\.(?:sh|bash)$/i.test(file) &&
      text.includes("\r\n") &&
      "The script's lines end in CRLF, which a shell misreads; save it with LF");
  return message ? [{ check: "unusable", file, line: 1, message }] : [];
}

/** Finds where a file names another in the wrong letter case, or runs one that is not executable. */
export function misuseFinder(tree: Tree): (file: Placed, text: string) => Finding[] {
  const byLowerCase = new Map(
    [...placesOf(tree.files.map(({ place }) => place))].map((one) => [one.toLowerCase(), one]),
  );
  const hasShebang = ({ bytes }: Placed["file"]) => bytes[0] === 0x23 && bytes[1] === 0x21;
  const inert = new Set(
    tree.files.flatMap(({ file, place }) =>
      !file.executable && (hasShebang(file) || /\.sh$/.test(place)) ? place : [],
    ),
  );
  const endings = new Set(tree.files.map(({ place }) => posix.extname(place).toLowerCase()));

  return ({ file: { path: file }, place }, text) => {
    if (tree.files.length < 2 || !(isMarkdown(file) || isScript(file, text))) return [];
    const faults: Fault[] = [];
    const [run, interpreted] = [new Map<string, Fault>(), new Set<string>()];
    for (const { 0: token, index: at } of text.matchAll(PATH)) {
      if (!token.includes("/") || token.length > 512) continue;
      // A placeholder for the skill's folder leaves its last word, or a slash, before the path.
      const path = token.replace(/^(?:\w*(?:DIR|ROOT))?\//, "").replace(/(?<![./])\.+$/, "");
      if (!endings.has(posix.extname(path).toLowerCase())) continue;
      const typed = [posix.dirname(place), tree.folder].map((base) => posix.join(base, path));
      const exact = typed.find(tree.has);
      const near = typed.map((one) => byLowerCase.get(one.toLowerCase())).find(Boolean);
      if (!exact && near) faults.push({ at, message: `${path} is spelt ${near} on disk, and Linux tells them apart` });
      if (!exact || !inert.has(exact) || !isMarkdown(file)) continue;
      const before = text
        .slice(Math.max(0, at - 60), at)
        .split("\n")
        .at(-1)!;
      const message = `${path} is run here, but is not executable; run \`chmod +x\` on it, or name its interpreter`;
      if (/\b(?:(?:ba|z)?sh|source|python[\d.]*|node|ruby|perl|bun|tsx|(?:uv|deno) run)\s+\S*$/.test(before))
        interpreted.add(exact);
      else if (COMMAND_START.test(before) && !run.has(exact)) run.set(exact, { at, message });
    }
    // A list of the skill's files looks like commands too.
    const unrunnable = [...run].flatMap(([script, fault]) =>
      interpreted.has(script) && text[fault.at] !== "." ? [] : fault,
    );
    return findingsAt("unusable", file, text, [...faults, ...unrunnable]);
  };
}
