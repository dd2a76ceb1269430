// A client's own skills and subagents are Markdown files. A hook reads them all, so it cannot afford to parse their YAML.
import { splitText } from "../../../shared/records/document.ts";
import { readText, tryOr } from "../../lib/files.ts";

/** The fields of a file's front matter, each as it is typed, less its comments. A file that cannot be read has none. */
export function fieldsOf(file: string): Map<string, string> {
  const text = tryOr(() => splitText(readText(file).replace(/\r\n?/g, "\n"))?.frontMatter?.text, undefined) ?? "";
  const fields = text.replace(/(?:^|[ \t])#.*/gm, "").matchAll(/^(\w+):(.*(?:\n(?![^\s-]).*)*)/gm);
  return new Map([...fields].map(([, key = "", value = ""]) => [key, value]));
}
