/** A terminal's control sequences (colours, cursor moves) and its commands (titles, links). */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
export const ANSI = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([A-Z])/g;

export const stripAnsi = (text: string): string => (text.includes("\x1b") ? text.replace(ANSI, "") : text);
