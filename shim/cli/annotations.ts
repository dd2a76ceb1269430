// GitHub Actions' workflow commands, which put a message on a line of a pull request.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { markedProse } from "../../shared/marks.ts";
import { repositoriesOver } from "../lib/git.ts";
import type { Warning } from "../manage/publish/survey.ts";

const escaped = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
const asMessage = (text: string): string => escaped(text, /[%\r\n]/g);
const asProperty = (text: string): string => escaped(text, /[%\r\n:,]/g);

/** GitHub finds a file by its path from the repository's top, wherever the step runs. */
function fromTop(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const folder = realpathSync(dirname(resolve(path)));
  const top = repositoriesOver(folder)[0] ?? process.env.GITHUB_WORKSPACE ?? process.cwd();
  return relative(top, join(folder, basename(path))).replaceAll(sep, "/");
}

export function annotation(level: "error" | "warning" | "notice", { path, line, message }: Partial<Warning>): string {
  const file = path && fromTop(path);
  const properties = file ? ` file=${asProperty(file)}${line ? `,line=${line}` : ""}` : "";
  // The log shows only the message, so that names the file too.
  return `::${level}${properties}::${asMessage(markedProse(`${path ? `${file ?? path}: ` : ""}${message}`))}`;
}
