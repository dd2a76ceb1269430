import { html, raw } from "hono/html";
import { codePointOf, INVISIBLE, isSpelling } from "../../../shared/checks/invisible.ts";

/** Control characters and line separators draw nothing either. */
const UNSEEN = new RegExp(`${INVISIBLE.source}|(?:(?![\\t\\n])[\\p{Cc}\\p{Zl}\\p{Zp}])+`, "gu");
/** Tag characters mirror ASCII, and a model reads them as such. */
const TAGS = /[\u{E0020}-\u{E007E}]/gu;
const TAG_OFFSET = 0xe0000;
const CODE_POINTS_NAMED = 4;

export const escapeHtml = (text: string): string => String(html`${text}`);

function describe(run: string): string {
  const spelled = run.match(TAGS)?.map((tag) => String.fromCodePoint(tag.codePointAt(0)! - TAG_OFFSET));
  const others = [...run.replace(TAGS, "")];
  return [
    ...others.slice(0, CODE_POINTS_NAMED).map(codePointOf),
    ...(others.length > CODE_POINTS_NAMED ? [`and ${others.length - CODE_POINTS_NAMED} more`] : []),
    ...(spelled ? [`hidden text: ${spelled.join("")}`] : []),
  ].join(" ");
}

/** An author's text as HTML, with a mark in place of what a model would read and a person would not see. */
export function reveal(text: string) {
  const escaped = escapeHtml(text);
  return raw(
    escaped.replace(UNSEEN, (run, index: number) =>
      isSpelling(escaped, run, index) ? run : `<mark class="unseen">${escapeHtml(describe(run))}</mark>`,
    ),
  );
}
