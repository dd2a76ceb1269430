// The skills that a client offers by itself. One that is wrongly counted would never be offered, so a doubtful one is not.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { foldName } from "../../../shared/records/names.ts";
import { readJson, readText, targetOf, tryOr } from "../../lib/files.ts";
import { foldersUp } from "../../lib/git.ts";
import { pathsIn } from "../../lib/leftovers.ts";
import { Plugins } from "../../manage/publish/plugins.ts";
import type { Invocation } from "../../settings/places.ts";
import { configFolderOf } from "../folders.ts";
import { projectOf, skillsFoldersOf } from "../skill-folders.ts";
import { fieldsOf } from "./definitions.ts";
import type { HookAgent } from "./registration.ts";

interface Plugin {
  /** `NAME@MARKETPLACE`, or only the name. */
  id: string;
  root: string;
}

const byId = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value);
const ClaudeSettings = z.object({ enabledPlugins: byId(z.unknown()) });
const ClaudeInstalls = z.object({ plugins: byId(z.array(z.object({ installPath: z.string() }))) });
const CodexConfig = z.object({ plugins: byId(z.object({ enabled: z.boolean().default(true) })) });
const GeminiEnablement = byId(z.object({ overrides: z.array(z.string()) }));

/** Each gives the plugins that are installed and turned on. `folder` is the client's own. */
const PLUGINS: Record<HookAgent, (folder: string, invocation: Invocation) => Plugin[]> = {
  claude(folder, { cwd }) {
    const files = [
      join(folder, "settings.json"),
      ...["settings.json", "settings.local.json"].map((file) => join(cwd, ".claude", file)),
    ];
    const enabled = Object.assign(
      {},
      ...files.map((file) => ClaudeSettings.safeParse(readJson(file)).data?.enabledPlugins),
    );
    const installs = ClaudeInstalls.safeParse(readJson(join(folder, "plugins", "installed_plugins.json"))).data;
    return Object.entries(installs?.plugins ?? {}).flatMap(([id, copies]) =>
      enabled[id] === true ? copies.map(({ installPath: root }) => ({ id, root })) : [],
    );
  },
  codex(folder) {
    const config = CodexConfig.safeParse(tryOr(() => parseToml(readText(join(folder, "config.toml"))), undefined)).data;
    return Object.entries(config?.plugins ?? {}).flatMap(([id, { enabled }]) => {
      const versions = enabled ? pathsIn(join(folder, "plugins", "cache", ...id.split("@").toReversed())) : [];
      return versions.map((root) => ({ id, root }));
    });
  },
  gemini(folder) {
    const enablement = GeminiEnablement.safeParse(
      readJson(join(folder, "extensions", "extension-enablement.json")),
    ).data;
    return pathsIn(join(folder, "extensions"))
      .map((root) => ({ id: basename(root), root }))
      .filter(({ id }) => !enablement?.[id]?.overrides.some((rule) => rule.startsWith("!")));
  },
};

const skillsIn = (folder: string): string[] => pathsIn(folder).filter((one) => existsSync(join(one, "SKILL.md")));

const namesOf = (skills: string[]): Set<string> =>
  new Set(
    skills.map((skill) => foldName(fieldsOf(join(skill, "SKILL.md")).get("name") ?? "") || foldName(basename(skill))),
  );

/** The names of those in its folders: `.agents/skills`, which Claude Code does not read, and its own. */
function folderSkillsOf(agent: HookAgent, invocation: Invocation): Set<string> {
  const homes = agent === "claude" ? [".claude"] : [`.${agent}`, ".agents"];
  const upwards = foldersUp(invocation.cwd, projectOf(invocation.cwd));
  const roots = upwards.flatMap((folder) => homes.map((home) => join(folder, home)));
  const folders = [
    ...[false, true].flatMap((global) => skillsFoldersOf(invocation, { agent, global })),
    ...[...roots, configFolderOf(agent, invocation)].map((root) => join(root, "skills")),
  ];
  return namesOf([...new Set(folders)].flatMap(skillsIn));
}

/** Several plugins may share one folder of skills, so the manifests say whose each is. */
function skillsOfPlugin({ id, root }: Plugin): string[] {
  if (!existsSync(join(root, "skills"))) return [];
  const [top, name] = [targetOf(root), foldName(id.split("@")[0]!)];
  const manifests = new Plugins(top, top);
  return skillsIn(join(top, "skills")).filter((skill) => manifests.of(skill).includes(name));
}

const pluginSkillsOf = (agent: HookAgent, invocation: Invocation): Set<string> =>
  namesOf(PLUGINS[agent](configFolderOf(agent, invocation), invocation).flatMap(skillsOfPlugin));

/** Read when first asked for, since most events choose no skill. Only Codex loads one for `$name`, and no plugin's. */
export function nativeSkillsOf(agent: HookAgent, invocation: Invocation) {
  let inFolders: Set<string> | undefined;
  let all: Set<string> | undefined;
  const ofFolders = () => (inFolders ??= folderSkillsOf(agent, invocation));
  return {
    get offered() {
      all ??= ofFolders().union(pluginSkillsOf(agent, invocation));
      return all;
    },
    get loaded() {
      return agent === "codex" ? ofFolders() : new Set<string>();
    },
  };
}
