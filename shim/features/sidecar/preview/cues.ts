// What a line says of itself, in the words and signs that tools have in common.

/**
 * `failure` is a verdict or a diagnostic. `error` is logged or thrown, as passing tests also do. `suspect` only has a
 * worrying word. `calm` has passed, or has a level below a warning.
 */
export type Tone = "failure" | "error" | "suspect" | "warning" | "calm" | "plain";

export interface Cue {
  tone: Tone;
  /** The words that gave it away. */
  sign: string;
}

const anyOf = (flags: string, ...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** What CI, a container runner or a task runner puts before each line of another program. */
const PREFIX =
  /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z |[a-z][\w.-]*[-_]\d+ +\| |#\d+ \d+\.\d+ |==\d+== ?|[a-z@][\w@/-]*:[a-z][a-z:-]*: |\[\d\] )/;

const LEVELS =
  "trace|debug|dbg|fine|verbose|vrb|trc|info|inf|notice|note|help|hint|style|warn|warning|wrn|err|error|severe|crit|critical|fatal|ftl|panic|alert|emerg";
const LEVEL = anyOf(
  "",
  new RegExp(`(?<![\\w/.=-])(?:${LEVELS.toUpperCase()})(?![\\w/.-])`),
  /(?<=(?:level|lvl|severity)"?[=:] ?"?)\w+/,
  new RegExp(`(?<=[[(<])(?:${LEVELS})(?= *[\\]>]|\\):)`),
  new RegExp(`(?<=^\\s*|: |\\d\\s+|- |^npm )(?:fatal error|${LEVELS}|Warning|Error)(?=:|\\[| {2}|\\t| [A-Z]+\\d+:)`),
  new RegExp(`(?<=^npm |^|\\d:\\d\\d[\\d.,Z]* )(?:${LEVELS})(?= )`),
  /^[IWEF](?=\d{4} \d\d:)|(?<=\d:\d\d[\d.,Z]*(?: +\d+){0,2} +\[?)[VDIWEF](?=[ /\]])|⚠/,
);
/** A level comes before its message. A path may come before the level. */
const LEVEL_REACH = 160;

const PASSED = anyOf(
  "",
  /^[\s#=[(-]*(?:[✓✔√]|(?:ok|OK|PASS(?:ED)?|[Pp]ass(?=\))|Passed|RUN|SKIP(?:PED)?|Subtest:)(?!\w))/,
  /(?:\.\.\. ?|\s)(?:ok|OK|PASSED|Passed|SKIPPED|XFAIL)(?:\s+[[(]? *[\d.]+ ?\w*%?[\])]?)?$/,
  /\sPASSED\s/,
);
const FAILED = anyOf(
  "",
  /(?<![\w/.=-])(?:FAIL(?:ED|URES?)?|SEGFAULT)(?![\w/-]|\.\w)|\bnot ok\b|[✕✖✗✘❌⨯]|^\s*(?:[×●]|\d+\)) /,
  /^\W*(?:[Ff]ail(?:ed|ures?|ing)?|Errors)\b|(?<!\*)\*\*\* ?\w|^E {2}|^e: |: Failure$/,
  /\b[1-9]\d* (?:\w+ )?(?:fail(?:ed|ing|ures?)?|errors?)\b(?=$|[,.;:)]| [(|]| in | out | gen)/,
  /\b[Aa]ssert(?:ion)?\b.* failed|undefined (?:reference|symbol)|\bpanicked at\b/,
);
const THROWN = anyOf(
  "",
  /(?<![\w.$])[\w.$]*(?:Error|Exception)(?=:|$| \[|\)| in thread| thrown)|^\W*(?:Traceback|Caused by|Uncaught|Unhandled)\b/,
  /\bERR[!_]|\bE(?:CONN[A-Z]+|TIMEDOUT|ADDRINUSE|NOENT|ACCES|PERM|NOSPC)\b|\bSIG(?:SEGV|ABRT|KILL|BUS)\b|^E: /,
  /: (?:command )?not found|No such file|Permission denied|Segmentation fault|[Oo]ut of memory|\bKilled\b|core dumped/,
  /\b[Ee]rror:|\bError (?:at|in)\b|^_{3,}(?= .* _{3,}$)/,
  // An exception's class, whatever it is called.
  /^(?:[a-z_]\w*\.)+(?:[A-Z]\w*\.)*[A-Z][a-z]+[A-Z]\w*(?=: )/,
);
const WORRYING =
  /(?<![\w/.-])(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic|exception|cannot|can't|could not|couldn't|unable to|denied|refused|rejected|invalid|illegal|unexpected|undefined|not found|not defined|timed[ _]out|aborted|crash(?:ed)?|corrupt(?:ed)?|deadlock|mismatch|conflict|exceeded|lost)(?![\w/-]|\.\w)/i;
/** A state written as a constant, which may also be just a name in code. */
const BAD_STATE = /(?<=[A-Z]_)(?:FAILED|FAILURE|ERROR)\b/;
const NOTHING_WRONG =
  /\b(?:0|no|without|zero) (?:\w+ )?(?:errors?|fail\w*)|\b(?:errors?|fail\w*|rejected)"?(?:[:=] *| +)(?:0|null|false|nil|none|""|\[\])(?![\w.])/gi;

/** Cheap to look for. A failure or an error has one of these. As one expression they take twice as long. */
export const HINTS = [
  /rror|RROR|ERR|[Ff]ail|FAIL|atal|ATAL|FTL|anic|ANIC|xception|raceback|SEVERE|CRIT|not ok|not found|No such|denied|refused|fault|ndefined|ECONN|ETIMED|EADDR|ENO|EACCES|SIG[A-Z]|of memory|Killed|\*\*\*/g,
  /\nE[ :\d]|\d: (?<=:\d+: )|"level":[56]0|[EF](?<=\d \w)[ /]/g,
  /[✕✖✗✘❌⨯●]/g,
  /×/g,
];

const FILE = /[\w)\]-]\.[A-Za-z]\w{0,6}/.source;
export const LOCATION = new RegExp(
  `${FILE}(?::\\d+|\\(\\d+(?:,\\d+)?\\) ?:|"?,? line \\d+|:line \\d+| on line \\d+|: line \\d+)`,
);
/** A line that opens with a place in a file, as a compiler's or a linter's does. */
export const DIAGNOSTIC = new RegExp(`^\\s*\\S*${FILE}(?::\\d+(?::\\d+)?|\\(\\d+,\\d+\\)): \\S`);
export const LIBRARY =
  /node_modules|\bnode:|(?:site|dist)-packages|\/lib\/(?:python|ruby)|<frozen |\/gems\/|\/vendor\/|\/rustc\/|\.cargo\/|\/pkg\/mod\/|\/usr\/(?:local\/)?(?:lib|include|share|go)|\((?:<anonymous>|native|Native Method)\)|\bat (?:javax?|jdk|sun|kotlin|scala|System|Microsoft|org\.(?:junit|testng|apache|springframework|gradle|hibernate))\.|^\s*\d+: +<?(?:core|std|__rust\w*)::/;
/** The two sides of a comparison. */
export const COMPARISON =
  /\b(?:expected|actual|received|got|want(?:ed)?|but (?:was|found)|left|right|which is)\b|^\s*(?:E\s+)?[+-](?![+-])\s*\S| !==? /i;
/** Source code beside its line numbers. */
export const QUOTED_CODE = /^\s*(?:[>❯]\s*)?(?:\d+\s*)?[|│┃]/;
const NUMBERED_CODE = /^\s*(?:[>❯]\s*)?\d+ ?[|│┃]/;
/** A heading of a document, or a declaration at the top level of source code. */
export const SECTION = /^(?:#{1,4} \S|(?:export|def|class|func|function|pub|impl|interface|public) )/;
export const TOTALS =
  /\b\d+ (?:\w+ )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|warnings?|problems?|tests?|examples?|specs?)\b|\b(?:tests?(?: run)?|pass(?:ed)?|fail(?:ed|ures)?):? +\d+(?:,|$)|(?:^|\s)\d+ [a-z]+, \d+ [a-z]/i;

/** How a run of tests says that all is well. */
export const ALL_PASSED =
  /\d+%? (?:\w+ )?pass(?:ed|ing)?\b|\bpass(?:ed)?\W+\d|\b0 fail|\bfail(?:ed|ures)?:? +0\b|^(?:ok\s+\D|OK\b)|tests (?:passed|successful|complete)|BUILD SUCCESS/i;

export const FINISHED = /^\W*(?:Finished|Done|Success|Built)\b|(?:compiled|built) (?:successfully|in)/i;

export const withoutPrefix = (text: string): string => text.replace(PREFIX, "");

/** The tone that a log gives to a level, by name or as the numbers 10 to 60. */
export function toneOfLevel(level: string): Tone | undefined {
  if (/^(?:err|severe|crit|fatal|ftl|panic|alert|emerg|[ef]$|[56]0$)/i.test(level)) return "error";
  if (/^(?:warn|wrn|w$|⚠|40$)/i.test(level)) return "warning";
  return /^(?:trace|debug|dbg|fine|verbose|vrb|trc|inf|not[ei]|help|hint|style|[vdi]$|[123]0$)/i.test(level)
    ? "calm"
    : undefined;
}

/** A line's own verdict or level outranks the words of its message. */
export function cueOf(text: string): Cue {
  if (NUMBERED_CODE.test(text)) return { tone: "plain", sign: "" };
  const level = LEVEL.exec(text.slice(0, LEVEL_REACH));
  const stated = level && toneOfLevel(level[0]);
  if (stated && stated !== "error") return { tone: stated, sign: level[0] };
  const claim = text.replace(NOTHING_WRONG, "");
  const passed = PASSED.exec(text);
  const failed = FAILED.exec(claim);
  if (passed && (passed.index === 0 || !(failed || stated))) return { tone: "calm", sign: "" };
  if (stated && claim.includes(level[0])) {
    const isLogged = /\d\d:\d\d:\d\d|^ERROR[ :]/.test(text) || level[0] === "Error";
    return { tone: isLogged ? "error" : "failure", sign: level[0] };
  }
  if (failed) return { tone: "failure", sign: failed[0].replace(/\d+/g, "").trim() };
  const thrown = THROWN.exec(claim);
  if (thrown) return { tone: "error", sign: thrown[0] };
  if (DIAGNOSTIC.test(text)) return { tone: "warning", sign: "" };
  const worrying = WORRYING.exec(claim) ?? BAD_STATE.exec(claim);
  return worrying ? { tone: "suspect", sign: worrying[0].toLowerCase() } : { tone: "plain", sign: "" };
}
