import { oneLine } from "../../shared/text.ts";

/** An author's words as one line that cannot close the element around it. */
export const escapeText = (text: string): string => oneLine(text).replaceAll("<", "&lt;");

/** Only the quote is escaped: the model must be able to copy a path such as `R&D/skill` as it stands. */
export const attributes = (values: Record<string, string | number | undefined>): string =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}="${String(value).replaceAll('"', "&quot;")}"`)
    .join(" ");
