import { PROVIDERS } from "../../../../shared/deciding/backends.ts";
import { isAdvertisable } from "../../../../shared/records/kinds.ts";
import { foldName } from "../../../../shared/records/names.ts";
import { isInScope } from "../../../features/selection/pick.ts";
import type { Scope } from "../../../settings/load.ts";
import type { SettingKey } from "../../../settings/schema.ts";
import { modelsOf } from "../host/models.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { groupKeyOf } from "../tool-filter/access.ts";

/** What a feature knows about one of its settings that the schema cannot. */
interface Hint {
  /** Values to choose from, or for a list, items to tick. Others can still be typed. */
  suggest?(scope: Scope): Promise<{ value: string; note?: string }[]>;
  /** The one spelling of an item, where several mean the same. */
  fold?(item: string): string;
  /** Why a flag cannot be turned on now, if it cannot. */
  obstacle?(): string | undefined;
  /** How things stand now, for the top of its tab. */
  status?(): Promise<string>;
}

export type Hints = Partial<Record<SettingKey, Hint>>;

export function hintsFor({ host, workspaceOf, indexWatch }: Runtime, session: Session): Hints {
  const toolsIn = async (scope: Scope) =>
    host.tools.outside((await workspaceOf(session)).invocation).filter((tool) => tool.scope === scope);

  async function suggestModels() {
    const { team, invocation } = await workspaceOf(session);
    const models = modelsOf(session, host);
    const providers = Object.entries(PROVIDERS).map(async ([value, { label, model, keyVariable }]) => {
      const hasKey = (await models.keyFor(value)) || invocation.env[keyVariable];
      return { value, note: `${model} at ${label}, ${hasKey ? "with your key" : `needs ${keyVariable}`}` };
    });
    return [
      { value: "none", note: "the built-in ranker alone" },
      { value: "team", note: team ? "the Worker's model, with the team's key" : "needs sluice login" },
      ...(await Promise.all(providers)),
      ...(await models.classifiers()).map((name) => ({ value: `pi:${name}`, note: "one of Pi's classifiers" })),
    ];
  }

  return {
    "codebase.mode": { status: async () => (await indexWatch()).describe(await workspaceOf(session)) },
    "decision.model": { suggest: suggestModels },
    "selection.view": {
      async suggest() {
        const views = await (await workspaceOf(session)).team?.source.views.list();
        return [...(views ?? []).map(({ id }) => ({ value: id })), { value: "all", note: "every team skill" }];
      },
    },
    "selection.alwaysAllowed": {
      fold: foldName,
      async suggest(scope) {
        const { catalog, invocation } = await workspaceOf(session);
        await catalog.prepare();
        return [...catalog.records(isAdvertisable)]
          .filter((record) => isInScope(record, scope, invocation))
          .map(({ name, description }) => ({ value: name, note: description }));
      },
    },
    "tools.alwaysAllowedTools": {
      suggest: async (scope) =>
        (await toolsIn(scope)).map(({ name, description }) => ({ value: name, note: description })),
    },
    "tools.alwaysAllowedMcpServers": {
      fold: groupKeyOf,
      suggest: async (scope) =>
        [...Map.groupBy(await toolsIn(scope), ({ group }) => group)].map(([value, tools]) => ({
          value,
          note: tools.map(({ name }) => name).join(", "),
        })),
    },
    "tools.allowSubagentInheritedTools": {
      obstacle: () =>
        host.subagents.hasManager
          ? undefined
          : "It needs pi-subagent-manager with subagentExtensions on, and Sluice installed as a package.",
    },
  };
}
