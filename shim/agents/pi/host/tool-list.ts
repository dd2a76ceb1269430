import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Invocation } from "../../../settings/places.ts";
import { INHERITED_TOOLS } from "./subagents.ts";
import { type Provenance, provenanceReader, serverGroup } from "./tool-groups.ts";

/** A tool that is neither the host's nor ours. */
export interface OutsideTool extends Provenance {
  name: string;
  description: string;
  /** What its server or extension says of itself. */
  groupDescription: string;
  /** Reached through search or generated code, whether or not it is in the request's list. */
  isIndirect: boolean;
  isActive: boolean;
  /** Bridged into a subagent from its parent. */
  isInherited: boolean;
}

/** What a call is really for. A resource call that names no server reaches them all. */
export type Target = { tool: string } | { resourcesOf: string | undefined };

const RESOURCE_TOOLS = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];

/** The host's tools, and which of them the model is given. */
export class ToolList {
  readonly own = new Set<string>();
  readonly #api: ExtensionAPI;

  constructor(api: ExtensionAPI) {
    this.#api = api;
  }

  active(): string[] {
    return this.#api.getActiveTools();
  }

  /** Releases of the indexer that are too old have its other tools, and not this one. */
  get hasIndexTools(): boolean {
    return this.active().some((name) => /(?:^|_)codebase_context$/.test(name));
  }

  outside(invocation: Invocation): OutsideTool[] {
    const provenanceOf = provenanceReader(invocation);
    const active = new Set(this.#api.getActiveTools());
    return this.#api.getAllTools().flatMap((tool) => {
      const { name, description = "", exposure, namespace, sourceInfo } = tool;
      const provenance = !this.own.has(name) && exposure !== "hidden" && provenanceOf(tool);
      if (!provenance) return [];
      return {
        ...provenance,
        name,
        description,
        groupDescription: namespace?.description ?? "",
        isIndirect: exposure === "codemode" || exposure === "deferred",
        isActive: active.has(name),
        isInherited: sourceInfo.path === INHERITED_TOOLS,
      };
    });
  }

  /** Leaves the list alone if nothing changes, since a change costs the provider's cached prefix. */
  async change({ add, remove }: { add: string[]; remove: string[] }): Promise<void> {
    if (add.length + remove.length === 0) return;
    await this.#api.setActiveTools([...this.#api.getActiveTools().filter((name) => !remove.includes(name)), ...add]);
  }

  targetOf(tool: string, { path, server }: Record<string, unknown>): Target {
    const isBuiltIn = () =>
      this.#api.getAllTools().some(({ name, sourceInfo }) => name === tool && sourceInfo.source === "builtin");
    if (RESOURCE_TOOLS.includes(tool) && isBuiltIn()) {
      return { resourcesOf: typeof server === "string" && server.trim() ? serverGroup(server.trim()) : undefined };
    }
    // OMP calls an indirect tool by writing to it.
    return { tool: (tool === "write" && /^xd:\/\/([^/]+)/.exec(String(path))?.[1]) || tool };
  }
}
