// Parsing every file would double the time of a publish. This rules most out, and a test holds it to what parsing finds.

const DOUBTFUL = new RegExp(
  [
    "<!--",
    String.raw`\]:`,
    // A link with no text, or with more than a plain address.
    String.raw`\[\]\(`,
    String.raw`\]\((?![\w./:#?=@~+,-]*\))`,
    // A fence with more than a language.
    String.raw`(?:\x60{3}(?!\x60)|~{3}(?!~))[^\S\n]*\S{1,64}(?:[^\S\n]+\S|(?<=\S{64}))`,
    // Deep nesting.
    String.raw`^(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t]){24}`,
  ].join("|"),
  "m",
);
const DELIMITER_ROW = /^[\s>|:-]+$/;

function hasExtraCells(paragraph: string): boolean {
  let columns = Infinity;
  return paragraph.split("\n").some((line) => {
    if (DELIMITER_ROW.test(line)) columns = Math.min(columns, line.match(/-+/g)?.length ?? Infinity);
    const cells = line.trimEnd().replace(/^[\s>]*\||\|$/g, "");
    return cells.split(/(?<!\\)\|/).length > columns;
  });
}

/** False only for Markdown of which a rendered page is sure to show every word. */
export const mayHide = (body: string): boolean =>
  DOUBTFUL.test(body) || body.split("\n\n").some((paragraph) => paragraph.includes("|") && hasExtraCells(paragraph));
