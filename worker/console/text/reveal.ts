import { html, raw } from "hono/html";
import { BAD_BYTE } from "../../../shared/bad-bytes.ts";
import { codePointOf } from "../../../shared/checks/invisible.ts";
import { replaceUnseen } from "../../../shared/marks.ts";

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

const markOf = (label: string): string => `<mark class="unseen">${escapeHtml(label)}</mark>`;

/** An author's text as HTML, with a mark in place of what a model would read and a person would not see. */
export const reveal = (text: string) =>
  raw(replaceUnseen(escapeHtml(text), (run) => markOf(describe(run))).replace(BAD_BYTE, markOf));
