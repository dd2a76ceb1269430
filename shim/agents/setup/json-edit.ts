// Changes one top-level key of a JSON object, and leaves every other byte as its author wrote it.

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],]/g;

/** The text between the outer braces, cut at its own commas. `text` is known to be a JSON object. */
function membersOf(text: string): string[] {
  const members: string[] = [];
  let [depth, start] = [0, text.indexOf("{") + 1];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    if (depth === 0 || (depth === 1 && token === ",")) {
      members.push(text.slice(start, index).trimEnd());
      start = index + 1;
    }
  }
  return members.filter(Boolean);
}

/**
 * `undefined` removes the key.
 * @example setJsonKey('{"a":1.0}', "b", [2]) // '{"a":1.0,"b":[2]}'
 */
export function setJsonKey(text: string, key: string, value: unknown): string {
  const members = membersOf(text);
  const isOneLine = members.length > 0 && !text.trim().includes("\n");
  const indent = isOneLine ? "" : (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ");
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const written = JSON.stringify({ [key]: value }, null, indent)
    .slice(1, -1)
    .trimEnd()
    .replaceAll("\n", eol);

  const isOurs = (member: string) => Object.hasOwn(JSON.parse(`{${member}}`), key);
  // Of a key that is written twice, the last counts.
  const last = members.findLastIndex(isOurs);
  const kept = members.map((member, at) => (at === last ? written : isOurs(member) ? "" : member));
  const body = [...kept, last < 0 ? written : ""].filter(Boolean).join(",");
  const end = text.lastIndexOf("}");
  const padding = members.length > 0 ? text.slice(text.slice(0, end).trimEnd().length, end) : eol;
  return text.slice(0, text.indexOf("{") + 1) + (body && body + padding) + text.slice(end);
}
