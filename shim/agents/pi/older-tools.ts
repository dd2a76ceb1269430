import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readLayer } from "../../settings/layer.ts";
import { agentFoldersOf, type Invocation } from "../../settings/places.ts";
import { Project } from "../../settings/project.ts";

const REPLACED = [
  "pi-context-broker",
  "pi-context-decisions",
  "pi-context",
  "pi-codebase-router",
  "context-orchestrator",
];

const PiSettings = z.object({
  packages: z
    .array(z.union([z.string(), z.object({ source: z.string() }).transform(({ source }) => source)]))
    .catch([]),
  extensions: z.array(z.string()).catch([]),
});
const OmpPlugins = z.object({ dependencies: z.record(z.string(), z.unknown()).catch({}) });

const toolIn = (source: string): string | undefined =>
  REPLACED.find((name) =>
    source
      .replace(/\.git\b/, "")
      .split(/[\\/:@#]/)
      .includes(name),
  );

/** Each tool that Sluice replaces and that is still installed, with the way to remove it. `loaded` are the host's extensions. */
export async function olderTools(invocation: Invocation, loaded: string[] = []): Promise<string[]> {
  const { cwd, env, host } = invocation;
  const project = join(cwd, ".pi");
  const guard = new Project(invocation).guardOver([project]);
  const read = async (path: string) => (await readLayer(path, cwd, guard)).values;
  const fixes = new Map<string, string>();
  const note = (source: string, fix: string) => {
    const tool = toolIn(source);
    if (tool && !fixes.has(tool)) fixes.set(tool, fix);
  };

  for (const folder of host === "omp" ? [] : [...agentFoldersOf(invocation), project]) {
    const path = join(folder, "settings.json");
    const { packages, extensions } = PiSettings.parse(await read(path));
    for (const source of packages) note(source, `Run \`pi remove ${folder === project ? "-l " : ""}${source}\``);
    for (const source of extensions) note(source, `Take ${source} out of ${path}`);
  }
  if (host !== "pi") {
    const { dependencies } = OmpPlugins.parse(
      await read(join(homedir(), env.PI_CONFIG_DIR || ".omp", "plugins", "package.json")),
    );
    for (const name of Object.keys(dependencies)) note(name, `Run \`omp plugin uninstall ${name}\``);
  }
  for (const path of loaded) note(path, `Stop loading ${path}`);
  return [...fixes].map(
    ([tool, fix]) => `${tool} is still installed, and does the same work as Sluice. ${fix}. Its files keep working.`,
  );
}
