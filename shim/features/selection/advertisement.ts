import { clip, fairShare } from "../../../shared/text.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { attributes, escapeText } from "../../conversation/markup.ts";
import { type PathMode, showLocation } from "../../conversation/paths.ts";

/** With the guidance and all the tools' definitions, one prompt's list keeps Sluice under 8,000 characters. */
const LIST_CHARS = 4000;
/** A longer list, as of a small pool, has room in proportion. */
const USUAL_LENGTH = 12;
const DESCRIPTION_CHARS = { least: 100, brief: 160, most: 600 };
const NAMES = /<also>([^<]*)<\/also>/g;

export interface Listed {
  item: CatalogRecord;
  nameOnly?: boolean;
  /** For a skill that is known to fit, so that the model only has to recognise it. */
  isBrief?: boolean;
  /** The agent cannot open its file, and is given its address. */
  isOutOfReach?: boolean;
}

/** The start of a skill's full offer, whatever its location. */
export const offerStartOf = (name: string): string => `<skill ${attributes({ name })} `;

export const listingTagOf = (record: CatalogRecord, mode: PathMode): string =>
  `${offerStartOf(record.name)}${attributes({ location: showLocation(record, mode) })}>`;

/** The skills that some texts offer by name only. */
export const namedIn = (texts: string[]): Set<string> =>
  new Set(texts.flatMap((text) => [...text.matchAll(NAMES)].flatMap(([, names]) => names!.split(", "))));

/** Name, description and location of each full offer, one to a line, then the names of the others. */
export function renderAdvertisement(listed: Listed[], mode: PathMode): string {
  const full = listed.filter(({ nameOnly }) => !nameOnly);
  const names = listed.flatMap(({ item, nameOnly }) => (nameOnly ? escapeText(item.name) : []));
  const also = names.length > 0 ? [`<also>${names.join(", ")}</also>`] : [];
  const descriptions = full.map(({ item, isBrief }) =>
    clip(escapeText(item.description), DESCRIPTION_CHARS[isBrief ? "brief" : "most"]),
  );
  const render = (maxChars: number) => {
    const lines = full.map(
      ({ item, isOutOfReach }, at) =>
        `${listingTagOf(item, isOutOfReach ? "hash" : mode)}${clip(descriptions[at]!, maxChars)}</skill>`,
    );
    return ["<sluice-skills>", ...lines, ...also, "</sluice-skills>"].join("\n");
  };
  const lengths = descriptions.map(({ length }) => length);
  const share = fairShare(lengths, LIST_CHARS * Math.max(1, full.length / USUAL_LENGTH) - render(1).length);
  return render(Math.max(share, DESCRIPTION_CHARS.least));
}
