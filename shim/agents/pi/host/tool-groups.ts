// Which MCP server or extension a tool comes from.
import { basename, dirname, extname, join } from "node:path";
import type { ToolInfo } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { sha256 } from "../../../../shared/digest.ts";
import { readJson } from "../../../lib/files.ts";
import type { Scope } from "../../../settings/load.ts";
import { agentFoldersOf, type Invocation, isInProject } from "../../../settings/places.ts";

export interface Provenance {
  /** `mcp__<server>` or `ext__<name>`. */
  group: string;
  scope: Scope;
}

const PROJECT_FILES = { pi: [".pi/mcp.json"], omp: [".omp/mcp.json", ".mcp.json", "mcp.json"] };
const McpFile = z.object({ mcpServers: z.record(z.string(), z.unknown()) });
/** Folders that say nothing of which extension is in them. */
const PLAIN_FOLDERS = ["src", "dist", "lib"];

export const serverGroup = (server: string): string => `mcp__${server.replace(/[^\w]/g, "_")}`;

function extensionGroup(name: string): string {
  const slug = name.replace(/[^A-Za-z0-9]+/g, "_").replace(/^_|_$/g, "");
  return /^[\w-]+$/.test(name) ? `ext__${name.replaceAll("-", "_")}` : `ext__${slug}_${sha256(name).slice(0, 10)}`;
}

function extensionName({ name, sourceInfo: { path, source, origin } }: ToolInfo): string {
  const synthetic = /^<(?:\w+:)?(.+)>$/.exec(path)?.[1];
  if (synthetic) return synthetic;
  const inPackage = /.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(path)?.[1];
  if (inPackage) return inPackage.replace("\\", "/");
  if (origin === "package") return basename(source).replace(/^npm:|(?:\.git)?(?:[@#].*)?$/g, "");
  const stem = basename(path, extname(path));
  if (stem !== "index") return stem || name;
  return (
    dirname(path)
      .split(/[\\/]/)
      .findLast((folder) => !PLAIN_FOLDERS.includes(folder)) ?? name
  );
}

/** The host reports a file that is there and broken. */
const serversIn = (paths: string[]): string[] =>
  paths.flatMap((path) => Object.keys(McpFile.safeParse(readJson(path)).data?.mcpServers ?? {}).map(serverGroup));

/** Gives each tool's provenance, or nothing for one of the host's own. */
export function provenanceReader(invocation: Invocation): (tool: ToolInfo) => Provenance | undefined {
  const { cwd, host = "pi" } = invocation;
  const ofProject = serversIn(PROJECT_FILES[host].map((file) => join(cwd, file)));
  const ofUser = serversIn(agentFoldersOf(invocation).map((folder) => join(folder, "mcp.json")));
  const longestFirst = [...ofProject, ...ofUser].sort((a, b) => b.length - a.length);

  // OMP's `mcp__<server>_<tool>` does not show where the server's name ends.
  const serverIn = (name: string) =>
    longestFirst.find((group) => name.startsWith(`${group.toLowerCase()}_`)) ?? name.split(/(?<=[^_])_(?!_)/)[0]!;

  return (tool) => {
    const { source, scope, path } = tool.sourceInfo;
    const namespace = tool.namespace?.name;
    const server =
      source === "mcp" ? serverIn(tool.name) : namespace?.startsWith("mcp__") && namespace.replaceAll("-", "_");
    if (server) return { group: server, scope: ofProject.includes(server) ? "project" : "global" };
    if (source === "builtin") return undefined;
    const isLocal = scope === "project" || (scope === "temporary" && isInProject(invocation, path));
    return { group: extensionGroup(extensionName(tool)), scope: isLocal ? "project" : "global" };
  };
}
