// Which plugins a repository's skills belong to, by the manifests of Claude Code, Codex, Cursor, Copilot and Gemini CLI.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { MAX_PLUGINS } from "../../../shared/api/subscriptions.ts";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import { foldName, RecordName } from "../../../shared/records/names.ts";
import type { PathProblem } from "../../catalog/local/discover.ts";
import { isInside, readText } from "../../lib/files.ts";
import { foldersUp } from "../../lib/git.ts";

const MAKERS = [".claude-plugin", ".codex-plugin", ".cursor-plugin", ".github/plugin"];
const PLUGIN_FILES = [...MAKERS.map((folder) => `${folder}/plugin.json`), "gemini-extension.json"];
const MARKETPLACE_FILES = [...MAKERS, ".agents/plugins"].map((folder) => `${folder}/marketplace.json`);

const Manifest = z.object({
  name: z.string().transform(foldName).pipe(RecordName),
  skills: z.union([z.string().transform((path) => [path]), z.array(z.string())]).nullish(),
});
const Entry = Manifest.extend({
  source: z.union([z.string(), z.object({ source: z.string(), path: z.string().optional() })]).default("."),
});
const Marketplace = z.object({
  metadata: z.object({ pluginRoot: z.string().optional() }).optional(),
  plugins: z.array(z.unknown()),
});

/** A folder that is a skill of a plugin, or holds some. */
interface PluginFolder {
  plugin: string;
  /** The folder whose manifest says so. */
  owner: string;
}

const at = (folder: string, path: string): string => resolve(folder, path.replaceAll("\\", "/"));

/** All paths are real ones. */
export class Plugins {
  readonly warnings: PathProblem[] = [];
  readonly #top: string | undefined;
  readonly #read = new Set<string>();
  readonly #folders = new Map<string, PluginFolder[]>();

  /** Manifests above `tree` count too, up to `top`, since a plugin's `skills` folder may be published alone. */
  constructor(tree: string, top?: string) {
    this.#top = top;
    this.#readUp(tree);
  }

  #readUp(start: string): void {
    if (this.#read.has(start)) return;
    for (const folder of foldersUp(start, this.#top).toReversed()) {
      if (this.#read.has(folder)) continue;
      this.#read.add(folder);
      for (const file of MARKETPLACE_FILES) this.#readMarketplace(folder, join(folder, file));
      for (const file of PLUGIN_FILES) {
        const manifest = this.#parse(join(folder, file), Manifest);
        if (manifest) this.#add(manifest.name, folder, folder, ["skills"], manifest.skills);
      }
    }
  }

  #parse<T>(path: string, schema: z.ZodType<T>, value?: unknown): T | undefined {
    try {
      if (!existsSync(path) || (this.#top && !isInside(this.#top, realpathSync.native(path)))) return undefined;
      const { data, error } = schema.safeParse(value ?? JSON.parse(readText(path)));
      if (error) throw new Error(describeIssue(error.issues[0]!, value ? "plugins" : "manifest"));
      return data;
    } catch (error) {
      const message = `A plugin's name and skills cannot be read from it (${messageOf(error)}). Correct it.`;
      this.warnings.push({ path, message });
    }
  }

  #readMarketplace(folder: string, path: string): void {
    const { metadata, plugins = [] } = this.#parse(path, Marketplace) ?? {};
    for (const value of plugins) {
      const entry = this.#parse(path, Entry, value ?? {});
      if (!entry) continue;
      const { name, source, skills } = entry;
      const local = typeof source === "string" ? source : source.source === "local" && source.path;
      const roots = local ? [at(at(folder, metadata?.pluginRoot ?? "."), local), at(folder, local)] : [];
      const root = roots.find(existsSync);
      // Several entries may share one root, and then each has only what it lists.
      if (root) this.#add(name, root, folder, skills?.length ? [] : ["skills"], skills);
      else this.warnings.push({ path, message: `The plugin ${name} is not in this repository. Publish it by itself.` });
    }
  }

  #add(plugin: string, root: string, owner: string, usual: string[], listed?: string[] | null): void {
    for (const path of [...usual, ...(listed ?? [])]) {
      const place = at(root, path);
      const folder = findEntryFile([basename(place)]) ? dirname(place) : place;
      this.#folders.set(folder, [...(this.#folders.get(folder) ?? []), { plugin, owner }]);
    }
  }

  /** The plugins that have the skill in this folder. A manifest is optional in `plugins/NAME/skills`. */
  of(folder: string): string[] {
    this.#readUp(dirname(folder));
    const above = foldersUp(folder, this.#top);
    const named = above.flatMap((one) => this.#folders.get(one) ?? []).map(({ plugin }) => plugin);
    const skills = above.slice(0, -2).find((one) => /[\\/](?:\w+[-_])?plugins[\\/][^\\/]+[\\/]skills$/.test(one));
    const usual = skills ? (RecordName.safeParse(foldName(basename(dirname(skills)))).data ?? []) : [];
    return [...new Set(named.length > 0 ? named : [usual].flat())].slice(0, MAX_PLUGINS);
  }

  /** The folders whose manifests name this very folder, as a skill or as a folder of skills. */
  namersOf(folder: string): string[] {
    return this.#folders.get(folder)?.map(({ owner }) => owner) ?? [];
  }
}
