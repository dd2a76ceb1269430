export const KINDS = ["skill", "router", "prompt"] as const;
export type Kind = (typeof KINDS)[number];

const ENTRY_FILES = { skill: "SKILL.md", router: "ROUTER.md", prompt: "PROMPT.md" } satisfies Record<Kind, string>;

export const entryFileOf = (kind: Kind): string => ENTRY_FILES[kind];

export const isMarkdown = (path: string): boolean => /\.(?:md|markdown)$/i.test(path);

export interface EntryFile {
  kind: Kind;
  file: string;
}

/**
 * Which of a folder's files makes it a record. `SKILL.md` comes first and may be in any letter case.
 * The other two may not, since `router.md` and `prompt.md` are common names for ordinary pages.
 */
export function findEntryFile(files: readonly string[]): EntryFile | undefined {
  for (const kind of KINDS) {
    const file =
      files.find((name) => name === entryFileOf(kind)) ??
      (kind === "skill" ? files.find((name) => name.toLowerCase() === "skill.md") : undefined);
    if (file) return { kind, file };
  }
}

/** Whether a path within a record is Codex's `agents/openai.yaml`, however it is spelt. */
export const isSideFile = (path: string): boolean => /^agents\/openai\.ya?ml$/i.test(path);

/** Whether the model may be told of a record that the user did not name. */
export const isAdvertisable = (record: { kind: Kind; manualOnly: boolean }): boolean =>
  record.kind !== "prompt" && !record.manualOnly;
