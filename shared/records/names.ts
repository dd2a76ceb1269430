/**
 * The one spelling of a record's name.
 *
 * @example foldName(" PDF_Tools (v2) ") // "pdf-tools-v2"
 */
export const foldName = (text: string): string =>
  text
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
