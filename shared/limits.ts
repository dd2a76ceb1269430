export const KiB = 1024;
export const MiB = 1024 * KiB;
export const DAY_MS = 86_400_000;

/** Every limit on what a user or a client may send. The manual's table of limits lists the same figures. */
export const LIMITS = {
  snapshotFiles: 1024,
  snapshotBytes: 20 * MiB,
  /** A full snapshot that does not compress, with its tar headers. */
  archiveBytes: 23 * MiB,
  entryBytes: 1 * MiB,
  frontMatterChars: 32 * KiB,
  pathBytes: 512,
  folderDepth: 32,
  /** Leaves room in a 255-byte file name for the digest that the cache appends. */
  nameBytes: 200,
  descriptionChars: 4096,
  /** What the catalog keeps of the example prompts. */
  examples: 20,
  exampleChars: 300,
  /** Of skills' own prompts, in one request for a check or for Health. */
  promptsTried: 2000,
  /** What the catalog keeps of `paths`. */
  globs: 50,
  globChars: 200,
  /** Each archive is one R2 call, and the Free plan allows a request 1,000 of those. */
  uploadArchives: 100,
  uploadBytes: 24 * MiB,
  publishRecords: 500,
  pageRecords: 1000,
  jsonBytes: 8 * MiB,
  taskChars: 64 * KiB,
  candidates: 1000,
  /** The `skills` command downloads every one of them before it chooses. */
  sharedSkills: 1000,
} as const;

export const formatBytes = (bytes: number): string => {
  const [unit, size] = bytes >= MiB ? ["MiB", MiB] : bytes >= KiB ? ["KiB", KiB] : ["bytes", 1];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
};

/** Past this, Claude Code gives the model only a preview of a hook's reply, and Codex cuts out the middle. */
export const HOOK_REPLY_BYTES = 10_000;
