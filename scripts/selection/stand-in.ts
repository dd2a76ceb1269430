// A folder that stands in for a conversation's project: empty files, and manifests that list its dependencies.

const each = (names, line) => names.map(line).join("\n");
const asKeys = (names) => Object.fromEntries(names.map((name) => [name, "*"]));

const WRITERS = {
  "package.json": (names) => JSON.stringify({ dependencies: asKeys(names) }),
  "composer.json": (names) => JSON.stringify({ require: asKeys(names) }),
  "go.mod": (names) => each(names, (name) => `require ${name} v1.0.0`),
  "Cargo.toml": (names) => `[dependencies]\n${each(names, (name) => `${name} = "1"`)}`,
  "pyproject.toml": (names) => `[project]\ndependencies = ${JSON.stringify(names)}`,
  "pom.xml": (names) => each(names, (name) => `<artifactId>${name.split(":").at(-1)}</artifactId>`),
  ".csproj": (names) => each(names, (name) => `<PackageReference Include="${name}" />`),
  Gemfile: (names) => each(names, (name) => `gem "${name}"`),
  "pubspec.yaml": (names) => `dependencies:\n${each(names, (name) => `  ${name}: any`)}`,
  ".tf": (names) => each(names, (name) => `source = "${name}"`),
  "": (names) => names.join("\n"),
};

/** By path, the text of each file. */
export function standInFor({ project, turns }) {
  const paths = [...project.files, ...turns.flatMap(({ touched = [] }) => touched)];
  const files = new Map(paths.map((path) => [path, path.endsWith(".json") ? "{}" : ""]));
  for (const [path, names] of Object.entries(project.manifests))
    files.set(path, WRITERS[Object.keys(WRITERS).find((ending) => path.endsWith(ending))](names));
  const isFolder = (path) => files.keys().some((other) => other.startsWith(`${path}/`));
  return new Map(files.entries().filter(([path]) => !isFolder(path) && !/^\/|\.\.\//.test(path)));
}
