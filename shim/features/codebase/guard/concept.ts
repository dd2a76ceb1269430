const QUESTION_START =
  /^(?:where|how|why|what|which|who|when) (?:is|are|do|does|did|can|should|we|the|handles|calls|uses|happens)\b|^(?:find|show) (?:the|all|where|how|me)\b|^(?:code|logic) (?:that|for|which)\b/;
const ABSTRACT_END =
  / (?:logic|flow|handling|handled|implementation|implemented|mechanism|architecture|strategy|lifecycle|workflow|middleware|management)$/;
/** Error messages are often made of the same words. */
const MESSAGE = /\b(?:error|failed|failure|invalid|cannot|unable|missing|unexpected|not|no)\b(?! handling)/;
/** What a program says to its user, a comment's stock phrase, or a declaration. */
const LITERAL =
  /\b(?:i|my|you|your|this)\b|^(?:find|show) \w+$|\bbe implemented|^(?:import|from|export|package|module|mod|use|using|require|namespace|class|struct|enum|interface|trait|impl|type|def|fn|func|function|const|let|var|new|return|await|async|pub|public|private)\b/;
const MAX_CHARS = 200;

/**
 * Whether a search pattern is a question about the code, which no text search can answer. Anything with the
 * punctuation or the camel case of code, or that could be a message in it, is not.
 */
export function isConcept(pattern: string): boolean {
  const text = pattern.trim().replace(/\?$/, "");
  if (text.length > MAX_CHARS || !/^[A-Za-z]+(?:[ '-][A-Za-z]+)+$/.test(text) || /[a-z][A-Z]/.test(text)) return false;
  const words = text.toLowerCase();
  if (LITERAL.test(words)) return false;
  return QUESTION_START.test(words) || (ABSTRACT_END.test(words) && /^[a-z]/.test(text) && !MESSAGE.test(words));
}
