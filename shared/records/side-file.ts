// Codex's `agents/openai.yaml`, which says beside a skill what other agents' front matter says in it.
import { decode } from "../decode.ts";
import { LIMITS } from "../limits.ts";
import { plainSpaces } from "../yaml-spaces.ts";
import { fieldsIn, flagOf, isManualOnly, manualFlagsIn } from "./manual-only.ts";
import type { SnapshotFile } from "./snapshot.ts";
import { parse } from "./yaml-repairs.ts";

export interface SideFile {
  path: string;
  manualOnly: boolean;
  warnings: { line: number; message: string }[];
}

const FLAG = /^[^#\n]*?allow.?implicit.?invocation["']?[ \t]*[:=]?[ \t]*["']?(\w*)/im;
const ONLY_NAMED = "so the record loads only when named";

/** By key, what comes of ignoring it. */
const IGNORED = new Map([
  ["dependencies", "Sluice installs no tool or MCP server for the skill"],
  ["permissions", "the skill runs with the session's permissions"],
  ["products", "the skill is offered in every agent"],
]);

function valuesIn(text: string): Record<string, unknown> | undefined {
  try {
    const document = parse(text);
    const values = document.errors.length === 0 ? (document.toJS() ?? {}) : undefined;
    return values?.constructor === Object ? values : undefined;
  } catch {
    return undefined;
  }
}

/** Never throws, since Codex too loads a skill whose side file is broken. */
export function readSideFile({ path, bytes }: Pick<SnapshotFile, "path" | "bytes">): SideFile {
  // UTF-16 with no byte order mark has NULs between its letters.
  const typed = decode(bytes.subarray(0, LIMITS.entryBytes)).replaceAll("\0", "").replace(/\r\n?/g, "\n");
  const isSmall = typed.length <= LIMITS.frontMatterChars;
  const text = isSmall ? plainSpaces(typed).text : typed;
  const values = isSmall ? valuesIn(text) : undefined;
  const lineOf = (word: string) => text.slice(0, Math.max(0, text.indexOf(word))).split("\n").length;
  const about = (key: string, fault: string) => ({
    line: lineOf(key.split(".").at(-1)!),
    message: `\`${key}\` ${fault}`,
  });

  const flags = manualFlagsIn(values ?? {});
  const warnings = [
    ...flags.flatMap(({ key, isManual }) =>
      isManual === undefined ? about(key, `is neither true nor false, ${ONLY_NAMED}`) : [],
    ),
    ...fieldsIn(values ?? {}).flatMap(({ key, plain, value }) =>
      IGNORED.has(plain) && value ? about(key, `is ignored: ${IGNORED.get(plain)}`) : [],
    ),
  ];
  if (values && flags.length > 0) return { path, manualOnly: isManualOnly(values), warnings };

  // The flag may be on a line that YAML cannot read, or under the wrong key.
  const [line, word] = FLAG.exec(text) ?? [];
  const manualOnly = line !== undefined && flagOf(word) !== true;
  const fault = values
    ? "`allow_implicit_invocation` is no key under `policy`"
    : "The file is not YAML that can be read";
  if (!values || manualOnly)
    warnings.push({ line: lineOf(line ?? ""), message: `${fault}${manualOnly ? `, ${ONLY_NAMED}` : ""}; correct it` });
  return { path, manualOnly, warnings };
}
