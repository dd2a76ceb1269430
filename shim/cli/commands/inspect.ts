import { type Command, Option } from "commander";
import { withVersionMeant } from "../../../shared/activation/lookup.ts";
import { parseReference } from "../../../shared/activation/references.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { markedLine, markedProse } from "../../../shared/marks.ts";
import { splitDocument } from "../../../shared/records/document.ts";
import { foldName } from "../../../shared/records/names.ts";
import { compareText } from "../../../shared/text.ts";
import { Catalog } from "../../catalog/catalog.ts";
import { resolve, shortToken } from "../../catalog/lookup.ts";
import { nearName } from "../../catalog/near-names.ts";
import { cacheFolderOf, verifiedManifest } from "../../catalog/snapshot-cache.ts";
import { describeSource } from "../../catalog/status.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { historyOf } from "../../conversation/marker.ts";
import { readSkill } from "../../features/activation/read.ts";
import { currentWorkspace, teamClient, wholeNumber } from "../context.ts";
import { type JsonOption, paint, print, printTable, table } from "../output.ts";

/** What a prompt takes, and also `name@3` for a version of the team's, as `revoke` does. */
function specifierOf(catalog: Catalog, reference: string): Specifier {
  const specifier = parseReference(reference) ?? { name: foldName(reference) };
  return withVersionMeant(specifier, catalog.sources) ?? specifier;
}

async function openNamed(catalog: Catalog, reference: string) {
  const specifier = specifierOf(catalog, reference);
  const resolution = resolve(catalog, specifier);
  if (resolution.outcome === "found") return resolution.record.open(specifier.version);
  if (resolution.outcome === "ambiguous") {
    const choices = resolution.choices.map((choice) => shortToken(catalog, choice).slice(1));
    throw new SluiceError("conflict", `Several records have that name. Ask for ${choices.join(" or ")}.`);
  }
  const withdrawn = catalog.whyMissing(specifier);
  if (withdrawn) throw withdrawn;
  const slip = nearName(catalog, specifier.name);
  const near = slip ? [slip] : catalog.search(specifier.name, 3, () => true).map(({ item }) => item.name);
  const advice = near.length > 0 ? `Did you mean ${near.join(", ")}?` : "Find one with `sluice search`.";
  throw new SluiceError("not_found", `No record is named "${reference}". ${advice}`);
}

async function inspect({ catalog, team }: Workspace, reference: string, before?: number) {
  const opened = await openNamed(catalog, reference);
  const { source, open: _, ...record } = opened.record;
  const files = source.isLocal ? catalog.localFilesOf(opened.record) : verifiedManifest(cacheFolderOf(record));
  const client = source === team?.source && !source.status().failure ? team.client : undefined;
  const { versions = [], more = false } = (await client?.versions(record.name, before)) ?? {};
  return {
    ...record,
    source: source.id,
    files: files?.map(({ path }) => path) ?? [],
    history: versions,
    hasEarlierHistory: more,
    body: splitDocument(opened.bytes).body,
  };
}

function describe(record: Awaited<ReturnType<typeof inspect>>): string[] {
  const { name, kind, source, version, manualOnly, description, location, files, history, body } = record;
  const facts = [
    kind,
    source,
    version && `version ${version}`,
    record.trial && "on trial",
    manualOnly && "loads only when named",
  ].filter(Boolean);
  const versions = history.map((item) => [
    item.version,
    item.publishedAt,
    item.publishedBy,
    item.snapshot.slice(0, 12),
    [
      item.revoked !== undefined && `revoked${item.revoked && `: ${item.revoked}`}`,
      item.trial && "on trial, and not yet approved",
      item.restores && `restores ${item.restores}`,
      item.approvedBy && `approved by ${item.approvedBy}`,
      item.origin && `from ${item.origin.location} ${item.origin.ref} ${item.origin.version}`,
    ]
      .filter(Boolean)
      .join("; "),
  ]);
  return [
    `${paint("bold", name)} (${facts.join(", ")})`,
    markedProse(description),
    "",
    `Location: ${markedLine(location)}`,
    ...(record.id && !record.id.startsWith("local:") ? [`Page: ${markedLine(record.id)}`] : []),
    `Files: ${markedLine(files.join(", "))}`,
    ...(versions.length > 0 ? ["", ...table(["VERSION", "PUBLISHED", "BY", "SNAPSHOT", "NOTES"], versions)] : []),
    ...(record.hasEarlierHistory ? [`There are more, earlier versions. Add --before ${history.at(-1)?.version}.`] : []),
    "",
    body,
  ];
}

export function addInspection(program: Command): void {
  program
    .command("list")
    .description("list the team's live records, straight from the Worker")
    .action(async (options: JsonOption) => {
      const { changes } = await teamClient().changesSince();
      const records = [...changes.values()]
        .filter((record) => record !== null)
        .map(({ name, kind, description, version, trial }) => ({ name, kind, description, version, trial }))
        .sort((a, b) => compareText(a.name, b.name));
      printTable(options, records, "The catalog is empty. Add to it with `sluice publish DIR`.", {
        NAME: "name",
        KIND: "kind",
        VERSION: ({ version, trial }) => `${version}${trial ? " (trial)" : ""}`,
        DESCRIPTION: ({ description }) => markedProse(description),
      });
    });

  program
    .command("show")
    .description("show a record's text, files and history")
    .argument("<name>", "a name; name@team passes over a local record, and name@3 is a version")
    .option("--before <version>", "go on with the history below this version", wholeNumber(1, 1e9))
    .action(async (name: string, options: JsonOption & { before?: number }) => {
      // A record that is limited to other repositories can be shown too.
      const opened = await currentWorkspace();
      const catalog = new Catalog([...opened.catalog.sources], opened.team);
      print(options, await inspect({ ...opened, catalog }, name, options.before), describe);
    });

  program
    .command("read")
    .description("print the file at a skill:// location, for an agent that cannot open one")
    .argument("<location>", "skill://NAME, or skill://NAME/PATH")
    .action(async (location: string) => {
      const { text, note } = await readSkill({ name: location }, await currentWorkspace(), historyOf([]));
      console.log(text);
      if (note) console.error(note);
    });

  program
    .command("refresh")
    .description("update this machine's cache now")
    .addOption(new Option("--agent <agent>", "the agent whose hook started it").hideHelp())
    .action(async (options: JsonOption & { agent?: string }) => {
      const { catalog, team } = await currentWorkspace({ needsEverySource: true, agent: options.agent });
      const sources = catalog.configured;
      await team?.usage?.sendIfDue();
      const statuses = sources.map((source) => ({ source: source.id, ...source.status() }));
      print(options, statuses, () => sources.map(describeSource));
    });
}
