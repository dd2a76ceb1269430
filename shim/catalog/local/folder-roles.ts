// What the folders on the way to a record say of it. Only whole names count, so `testing` is not `tests`.

const RETIRED =
  /^(?:retired|archived?|archives|deprecated|obsolete|old|attic|trash|graveyard|disabled|unused)(?:[-_]skills)?$/;
const FIXTURE = /^(?:(?:test[-_]?)?fixtures?|test[-_]?data|mocks)$/;
const SAMPLE = /^(?:examples?|samples?|templates?|skill[-_]templates?)$/;
/** In a folder of skills, this is a subject like any other. */
const TESTS = /^tests?$/;
/** These may be subjects too, unless a dot or an underscore hides them. */
const DOUBTFUL = /^(?:legacy|backups?|bak|drafts?|wip|tmp|temp|demos?|evals?|e2e|specs?|snapshots)$/;
const BACKUP_ENDING = /.\.(?:bak|backup|old|orig|disabled|retired|deprecated|archived)$/;
const COPY_ENDING = /.[-_ ](?:old|bak|backup|copy(?: \d+)?|legacy|retired|deprecated|archived)$/;
const GENERATED = /^(?:docs?|dist|build|out|vendor|third[-_]party|translations|i18n|locales)$/;
/** Repositories sort their real skills into these. */
const SHELF = /^\.(?:curated|experimental|system)$/;
const HOLDER = /^(?:skills|(?:\w+[-_])?plugins|extensions)$/;

const wordOf = (folder: string): string => folder.replace(/^[._]+|_+$/g, "");

function roleOf(folder: string, above: string[]): string | undefined {
  const word = wordOf(folder);
  const isHidden = word !== folder;
  if (word === "worktrees" && (isHidden || above.at(-1)?.startsWith("."))) return "worktrees";
  if (RETIRED.test(word) || BACKUP_ENDING.test(folder)) return "retired skills";
  if (FIXTURE.test(word) || (TESTS.test(word) && (isHidden || !above.some((one) => HOLDER.test(one))))) return "tests";
  if (SAMPLE.test(word)) return "examples or templates";
  return isHidden && DOUBTFUL.test(word) ? "what is not in use" : undefined;
}

/**
 * Why a record is not one of its tree's own skills, if its path says so. `folders` start with the tree's own, which the
 * user named and so does not count, and end with the record's.
 *
 * @example whyAside(["repo", "tests", "fixtures", "sample"]) // "tests is a folder for tests."
 */
export function whyAside(folders: string[]): string | undefined {
  const names = folders.map((folder) => folder.toLowerCase());
  for (const [at, name] of names.entries()) {
    // A skill or a plugin may well be named `archive` or `templates`.
    const isOwnName = at === names.length - 1 || (/plugins$/.test(names[at - 1] ?? "") && names[at + 1] === "skills");
    if (at === 0 || (isOwnName && wordOf(name) === name && !BACKUP_ENDING.test(name))) continue;
    const role = roleOf(name, names.slice(0, at));
    if (role) return `${folders[at]} is a folder for ${role}.`;
  }
}

/** At the top of a tree that keeps its skills in `skills`, these are no subjects. */
export const isTrialsName = (folder: string): boolean => /^(?:e2e|evals?|specs?|benchmarks?)$/i.test(folder);

export const isSampleName = (folder: string): boolean => SAMPLE.test(folder.toLowerCase());

/** Whether a record gives way to another of its name: it is one agent's copy, a built or translated one, or an old one. */
export const isSecondary = (folders: string[]): boolean =>
  folders.some((folder, at) => {
    const name = folder.toLowerCase();
    if (at === folders.length - 1) return COPY_ENDING.test(name);
    return (name.startsWith(".") && !SHELF.test(name)) || GENERATED.test(name) || DOUBTFUL.test(name);
  });
