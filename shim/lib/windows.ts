// What Windows needs done in another way. Its libraries are loaded on first use, so other systems never load them.
import { createRequire } from "node:module";

export const isWindows = (): boolean => process.platform === "win32";

const load = (name: string) => createRequire(import.meta.url)(name);

/** Node refuses to start a `.cmd` program, such as npm, without a shell. This quotes the arguments for one. */
export const crossSpawn = () => load("cross-spawn");

/** A rename fails for as long as a reader or a virus scanner has the file open. */
export function renameWhenFree(from: string, to: string): void {
  const { retry }: typeof import("stubborn-fs").default = load("stubborn-fs").default;
  retry.renameSync({ timeout: 2000 })(from, to);
}

const PLAIN = /^[\w.:\\=-]+$/;

/**
 * An argv, whose program has a full path, as a line that cmd.exe and PowerShell read alike. PowerShell takes a line that
 * starts with a quote for a string, so the drive stays outside. Nothing if a word has what one of them would expand.
 *
 * @example windowsLine(["C:\\Program Files\\node.exe", "a b"]) // C:"\Program Files\node.exe" "a b"
 */
export function windowsLine(argv: string[]): string | undefined {
  if (argv.some((word) => /["%$`“”„]|\\$/.test(word))) return undefined;
  const quoted = (word: string, bare: number) => `${word.slice(0, bare)}"${word.slice(bare)}"`;
  return argv.map((word, at) => (PLAIN.test(word) ? word : quoted(word, at === 0 ? 2 : 0))).join(" ");
}
