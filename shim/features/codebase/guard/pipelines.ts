// A shell command as plain data. What only running it would reveal is left unknown, and the guard then lets it pass.
import {
  type Command,
  type CommandArgument,
  forEachChild,
  type PipelineNode,
  parse,
  type SyntaxNode,
  type WordPart,
} from "unbash";

/** A word's value, or nothing if the shell would expand it. */
export type Word = string | undefined;

export interface Stage {
  /** Absent for a loop, a subshell and the like. */
  name?: string;
  args: Word[];
  /** The files that its stdout is redirected to. */
  outputs: Word[];
  inputs: Word[];
  /** Whether a here-document or here-string feeds it, and whether that is known. */
  text?: "literal" | "expanded";
}

export interface Pipeline {
  stages: Stage[];
  /** As it was written, without the body of a here-document. */
  text: string;
}

const MAX_DEPTH = 32;
const MAX_CHARS_REREAD = 2 ** 25;

/** After these, a relative path may mean anything. */
const MOVES = new Set(["cd", "pushd", "popd", "chdir", "eval", "source", ".", "builtin", "command", "exec", "alias"]);

const isLiteral = (parts: readonly WordPart[] = []): boolean =>
  parts.every(
    (part) =>
      part.type === "Literal" ||
      part.type === "SingleQuoted" ||
      part.type === "AnsiCQuoted" ||
      (part.type === "DoubleQuoted" && isLiteral(part.parts)),
  );

const wordOf = (word: CommandArgument | undefined): Word =>
  word?.type === "Word" && isLiteral(word.parts) ? word.value : undefined;

function stageOf({ name, args, redirects }: Command): Stage {
  const stage: Stage = {
    name: wordOf(name)?.replace(/^\/(?:usr\/)?bin\//, ""),
    args: args.map(wordOf),
    outputs: [],
    inputs: [],
  };
  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") stage.text = isLiteral(redirect.body.parts) ? "literal" : "expanded";
    else if (redirect.type === "HereString")
      stage.text = wordOf(redirect.target) === undefined ? "expanded" : "literal";
    else if (redirect.operator === "<") stage.inputs.push(wordOf(redirect.target));
    else if (redirect.descriptor && !(redirect.descriptor.type === "FileDescriptor" && redirect.descriptor.value === 1))
      continue;
    else
      stage.outputs.push(
        redirect.operator.endsWith("&") || redirect.operator === "<>" ? undefined : wordOf(redirect.target),
      );
  }
  return stage;
}

const stagesOf = (node: PipelineNode): Stage[] =>
  (node.type === "Pipeline" ? node.commands : [node]).map((one) =>
    one.type === "Command" ? stageOf(one) : { args: [], outputs: [], inputs: [] },
  );

function mayMove(node: SyntaxNode): boolean {
  if (node.type === "Function") return true;
  if (node.type === "Command") return node.name !== undefined && MOVES.has(wordOf(node.name) ?? "cd");
  let moves = false;
  forEachChild(node, (child) => {
    moves ||= mayMove(child);
  });
  return moves;
}

/** The parser reads nested text again at each level. */
function isTooDeep(command: string): boolean {
  let depth = 0;
  for (const [bracket] of command.matchAll(/[(){}]/g)) {
    depth = Math.max(0, depth + ("({".includes(bracket) ? 1 : -1));
    if (depth > MAX_DEPTH) return true;
  }
  return false;
}

/** At each here-document or substitution, the parser may read all the rest in search of its end. */
const isTooTangled = (command: string): boolean =>
  (command.match(/<<|[$<>]\(|\$[{[]/g)?.length ?? 0) * command.length > MAX_CHARS_REREAD;

/** A command's top-level pipelines. None if it cannot be parsed, or may change its directory. */
export function pipelinesOf(command: string): Pipeline[] {
  if (isTooDeep(command) || isTooTangled(command)) return [];
  try {
    const script = parse(command);
    if (script.errors?.length || mayMove(script)) return [];
    return script.commands
      .flatMap(({ command: node }) => (node.type === "AndOr" ? node.commands : [node]))
      .map((node) => ({ stages: stagesOf(node), text: command.slice(node.pos, node.end) }));
  } catch {
    return [];
  }
}
