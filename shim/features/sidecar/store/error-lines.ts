import { stripAnsi } from "../../../../shared/ansi.ts";
import { countLineBreaks } from "./chunker.ts";

export interface ErrorLine {
  text: string;
  line: number;
  chunk: number;
  /** How many lines read the same apart from their numbers. */
  count: number;
}

/** Cheap to look for. Only a line that has one is given the full test. */
const HINT =
  /rror|RROR|ail|AIL|atal|ATAL|anic|xception|raceback|ERR|not ok|not found|No such|denied|CRIT|fault|ndefined|ECONN|ETIMED|EADDR|ENOENT|EACCES|of memory|\*\*\* |E[: ] |\xe2(?:\x9c[\x95-\x98]|\x97\x8f)|\xc3\x97 |\.go:/g;
const GRAVE = /\b(?:fatal|panic(?:ked)?|critical|traceback|segmentation fault|out of memory)\b/i;
const ERROR = /(?<![\w/.-])(?:errors?|fail(?:s|ed|ure|ures|ing)?|exception|denied)(?![\w/-]|\.\w)/i;
/** As compilers, shells and test runners put it. The bytes are those of ✕, ✖, ✗, ✘, ● and ×. */
const CASED_ERROR =
  /[a-z](?:Error|Exception)\b(?!\.\w)|\bERR[!_ ]|\bE(?:CONN[A-Z]+|TIMEDOUT|ADDRINUSE|NOENT|ACCES)\b|command not found|No such file|undefined reference|: \*\*\* |^\S+\.go:\d+:\d+: |^E(?::| {2}) |^\s*(?:not ok\b|\xe2\x9c[\x95-\x98]|\xe2\x97\x8f .*\xe2\x80\xba|\xc3\x97 )/;
const NO_ERROR = /\b(?:0|no|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)"?[:=] ?(?:0|null|false|nil)\b/gi;
const PASSED = /^\s*(?:ok\b|PASS|\xe2\x9c[\x93\x94])/;
const CONTEXT = { before: 120, after: 240 };
const KEPT_AT_EACH_END = 50;

/** Collects the lines that look like errors from chunks that hold one char a byte. */
export class ErrorLines {
  total = 0;
  /** By shape, so that one error repeated ten thousand times does not crowd out the one that happened once. */
  readonly #first = new Map<string, ErrorLine>();
  readonly #last = new Map<string, ErrorLine>();
  readonly #grave = new Map<string, ErrorLine>();

  scan(raw: string, chunk: number, firstLine: number): void {
    const text = stripAnsi(raw);
    let [line, counted] = [firstLine, 0];
    HINT.lastIndex = 0;
    for (let hint = HINT.exec(text); hint; hint = HINT.exec(text)) {
      const start = Math.max(text.lastIndexOf("\n", hint.index) + 1, hint.index - CONTEXT.before);
      const [excerpt = ""] = text.slice(start, hint.index + CONTEXT.after).split("\n", 1);
      HINT.lastIndex = start + excerpt.length;
      // Where a long line is cut, its end may be half of `"error":null`.
      const isCut = text[HINT.lastIndex] !== "\n";
      const claim = (isCut ? excerpt.replace(/"\w*"?:?\w*$/, "") : excerpt).replace(NO_ERROR, "");
      const isGrave = GRAVE.test(claim);
      if (!(isGrave || ERROR.test(claim) || CASED_ERROR.test(claim)) || PASSED.test(claim)) continue;
      line += countLineBreaks(text.slice(counted, hint.index));
      counted = hint.index;
      this.#add({ text: excerpt, line, chunk, count: 1 }, isGrave);
    }
  }

  #add(found: ErrorLine, isGrave: boolean): void {
    this.total++;
    const shape = found.text.replace(/\b[0-9a-f]{6,}\b|\d+/g, "0");
    const seen = this.#grave.get(shape) ?? this.#first.get(shape) ?? this.#last.get(shape);
    if (seen) {
      seen.count++;
      return;
    }
    const hasRoom = (kept: Map<string, ErrorLine>) => kept.size < KEPT_AT_EACH_END;
    const kept = isGrave && hasRoom(this.#grave) ? this.#grave : hasRoom(this.#first) ? this.#first : this.#last;
    if (!hasRoom(kept)) kept.delete(kept.keys().next().value!);
    kept.set(shape, found);
  }

  /** Most telling first: the gravest, then the rarest, and among equals those nearest the start or the end. */
  ranked(): ErrorLine[] {
    const others = [...this.#first.values(), ...this.#last.values()];
    const fromEdge = (at: number) => Math.min(at, others.length - 1 - at);
    const ordered = others
      .map((found, at) => ({ found, rarity: Math.floor(Math.log10(found.count)), edge: fromEdge(at) }))
      .sort((a, b) => a.rarity - b.rarity || a.edge - b.edge)
      .map(({ found }) => found);
    const grave = [...this.#grave.values()];
    return [...grave.slice(0, 3), ...ordered, ...grave.slice(3)].map((found) => ({
      ...found,
      text: Buffer.from(found.text, "latin1").toString(),
    }));
  }
}
