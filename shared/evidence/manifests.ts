// Only names are wanted, and a stray one costs little, so a pattern stands in for each format's parser.

/** By the manifest's name: the parts of it that list dependencies, if not all, and a dependency's name within them. */
const FORMATS: [file: RegExp, name: RegExp, lists?: RegExp][] = [
  [/^(?:package|composer)\.json$/, /"([^"\n]+)"\s*:/g, /"(?:\w*dependencies|require(?:-dev)?)"\s*:\s*\{([^{}]*)\}/gi],
  [/^go\.mod$/, /^(?:require)?[ \t]*([\w./-]+) v\S+[ \t\r]*$/gm],
  [
    /^(?:cargo\.toml|pipfile)$/,
    /^([\w-]+)[ .=]/gm,
    /^\[[^\n[\]]*(?:dependencies|packages)\]([\s\S]*?)(?=^\[|$(?![\s\S]))/gm,
  ],
  [
    /^pyproject\.toml$/,
    /["']([a-z][\w.-]*)(?:["']\s*[,\]\r\n]|[[<>=~!;]| [<>=~!@])|^([\w-]+) ?= ?(?:"[\^~*>\d]|\{ ?version)/gim,
  ],
  [/^requirements[\w.-]*\.txt$/, /^([a-z][\w.-]*)/gim],
  [/^pom\.xml$/, /<artifactId>([^<]+)</g],
  [/^build\.gradle(?:\.kts)?$/, /["'][\w.-]+:([\w.-]+)[:"']/g],
  [/\.[cf]sproj$/, /(?:PackageReference Include|Sdk)="([^"]+)"/g],
  [/^gemfile$/, /^[ \t]*gem ["']([\w-]+)/gm],
  [/^pubspec\.yaml$/, /^ {2}(\w+):/gm],
  [/^mix\.exs$/, /\{:(\w+),/g],
  [/^(?:versions|providers?|main|terraform)\.tf$/, /\bsource[ \t]*=[ \t]*"([^"]+)"/g],
];

const formatOf = (fileName: string) => FORMATS.find(([file]) => file.test(fileName.toLowerCase()));

export const isManifest = (fileName: string): boolean => formatOf(fileName) !== undefined;

/** @example dependenciesIn("requirements.txt", "Django>=5\n# tests\npytest") // ["Django", "pytest"] */
export function dependenciesIn(fileName: string, text: string): string[] {
  const [, name, lists] = formatOf(fileName) ?? [];
  if (!name) return [];
  const listed = lists ? [...text.matchAll(lists)].map(([, list]) => list).join("\n") : text;
  return [...listed.matchAll(name)].map(([, first, second]) => (first ?? second)!);
}
