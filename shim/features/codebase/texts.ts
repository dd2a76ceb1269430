// What the model is told about the index.
import type { Detour } from "./guard/judge.ts";

const GUIDANCE = `<sluice-index>
This project has a semantic index. Use what fits; none of these steps is required.
- Unsure that it is ready: index_status.
- An unfamiliar area: codebase_context with tokenBudget 600 and limit 5.
- A definition: implementation_lookup. Callers or flow: call_graph, call_graph_path.
- A concept: codebase_peek or codebase_search. Evidence before an edit: codebase_edit_context.
- An exact name or string: grep. A known file: read, edit and write, not the shell.
If it is missing or failing, go on with the direct tools. A migration needs only an incremental index_codebase.
</sluice-index>`;

const RETRACTION =
  "<sluice-index>Do not rely on the index for now. Use grep, read and the shell as you see fit.</sluice-index>";

export const INDEX_REQUEST =
  "Bring the codebase index up to date: call index_codebase with force false, and report the result in one line.";

export const ADVICE: Record<Detour, string> = {
  search:
    "That is a question about the code, which a text search cannot answer. Ask codebase_search or codebase_context. To look for exactly these words, search for them as a literal (rg -F).",
  read: "Use the read tool for a source file. It takes a range of lines.",
  write: "Use the edit or write tool to change a source file.",
};

const ABOUT_CODE =
  /`|\b\w+\.[a-z]{1,4}\b|\b[a-z]+[A-Z_]\w*|\b(?:code\w*|repo\w*|function|method|class|module|component|endpoint|api|bug|tests?|fix|refactor|implement\w*|debug|handled|defined|called|callers?|symbol|files?|where (?:is|are|do|does))\b|代码|函数/;

const isAboutCode = (prompt: string): boolean => {
  const opening = prompt.slice(0, 2000);
  return ABOUT_CODE.test(opening) || ABOUT_CODE.test(opening.toLowerCase());
};

/** The model is told this once, and told again when it stops being true. */
export function indexGuidance(prompt: string, visible: string[], hasIndex: boolean): string | undefined {
  const last = visible.findLast((text) => text.includes(GUIDANCE) || text.includes(RETRACTION));
  const isGuided = last?.includes(GUIDANCE) ?? false;
  if (hasIndex === isGuided || (hasIndex && !isAboutCode(prompt))) return undefined;
  return hasIndex ? GUIDANCE : RETRACTION;
}
