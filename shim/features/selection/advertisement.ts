import { clip, fairShare } from "../../../shared/text.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { attributes, escapeText } from "../../conversation/markup.ts";
import { type PathMode, showLocation } from "../../conversation/paths.ts";

/** With the guidance and all the tools' definitions, one prompt's list keeps Sluice under 8,000 characters. */
const LIST_CHARS = 4000;
/** A longer list, as of a small pool or after compaction, has room in proportion. */
const USUAL_LENGTH = 12;
const DESCRIPTION_CHARS = { least: 100, most: 600 };

export const listingTagOf = (record: CatalogRecord, mode: PathMode): string =>
  `<skill ${attributes({ name: record.name, location: showLocation(record, mode) })}>`;

/** Name, description and location of each record, one to a line. */
export function renderAdvertisement(records: CatalogRecord[], mode: PathMode): string {
  const descriptions = records.map(({ description }) => clip(escapeText(description), DESCRIPTION_CHARS.most));
  const render = (maxChars: number) => {
    const lines = records.map(
      (record, at) => `${listingTagOf(record, mode)}${clip(descriptions[at]!, maxChars)}</skill>`,
    );
    return `<sluice-skills>\n${lines.join("\n")}\n</sluice-skills>`;
  };
  const lengths = descriptions.map(({ length }) => length);
  const share = fairShare(lengths, LIST_CHARS * Math.max(1, records.length / USUAL_LENGTH) - render(1).length);
  return render(Math.max(share, DESCRIPTION_CHARS.least));
}
