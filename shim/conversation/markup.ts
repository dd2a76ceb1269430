import { oneLine } from "../../shared/text.ts";

/** An author's words as one line that cannot close the element around it. */
export const escapeText = (text: string): string => oneLine(text).replaceAll("<", "&lt;");

/** A model reads past these, so they do not disguise a tag. */
const GAP = String.raw`\p{Default_Ignorable_Code_Point}\p{Cc}`;

const OUR_NAME = [..."sluice"].join(`[${GAP}]*`);
const OUR_TAG = String.raw`<(?=[\s/\\${GAP}]*${OUR_NAME}(?![\w.@]))`;
/** Compiling the pattern above takes milliseconds, and this rules out nearly every text. */
const MAY_HAVE_OUR_NAME = /l[^ -~]*u[^ -~]*i[^ -~]*c/i;
const INDEX_TAG = /<(?=[\s/]*members?\b)/gi;

/** An author's text as it stands, except that it cannot open or close `<sluice>` or any `<sluice-…>`. */
export const escapeOurTags = (text: string): string =>
  text.includes("<") && MAY_HAVE_OUR_NAME.test(text) ? text.replace(new RegExp(OUR_TAG, "giu"), "&lt;") : text;

/** For a Router's body, which its index follows. In any other, these are the author's own XML. */
export const escapeIndexTags = (text: string): string => text.replace(INDEX_TAG, "&lt;");

const escapeAttribute = (value: string): string =>
  escapeOurTags(value).replaceAll('"', "&quot;").replaceAll("\n", "&#10;").replaceAll("\r", "&#13;");

/** Little is escaped: the model must be able to copy a path such as `R&D/skill` as it stands. */
export const attributes = (values: Record<string, string | number | undefined>): string =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}="${escapeAttribute(String(value))}"`)
    .join(" ");
