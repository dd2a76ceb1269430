// A local catalog: a YAML or JSON file of Routers.

import { dirname } from "node:path";
import * as z from "zod";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { describeIssue } from "../../../shared/errors.ts";
import { foldName } from "../../../shared/records/names.ts";
import { withoutBlanks } from "../../../shared/records/rules.ts";
import { attempt } from "../../lib/leftovers.ts";
import { list } from "../../settings/fields.ts";
import { Mapping } from "../../settings/layer.ts";
import { expandPath } from "../../settings/places.ts";
import { plainId } from "../remote/remote.ts";
import type { Member, Summary } from "../source.ts";

export interface RouterRow extends Summary {
  path: string;
  /** The Router's own text, made from its rules and policy. */
  body: string;
}

const labels = { name: z.string().optional(), description: z.string().optional(), aliases: list.optional() };

const Remote = z.strictObject({
  ...labels,
  type: z.literal("remote"),
  kind: z.string().optional(),
  source: z.strictObject({ namespace: z.string() }),
  id: z.string(),
  locator: z.looseObject({}),
  ref: z.string(),
});
const Local = z.strictObject({ ...labels, type: z.literal("local"), path: z.string().min(1) });

const Router = z.object({
  ...labels,
  name: z.string().refine(foldName, "It needs a letter or a digit"),
  render: z.object({ rules: list.optional() }).optional(),
  policy: z
    .object({ scope: z.string().optional(), prerequisites: list.optional(), fallback: list.optional() })
    .optional(),
  members: z
    .union(
      [z.strictObject({ include: list }), z.array(z.discriminatedUnion("type", [Local, Remote]))],
      "Give `include`, or a list of local and remote members",
    )
    .default([]),
});

const File = z.object({ records: z.array(Mapping).nullish(), routers: z.record(z.string(), Mapping).nullish() });

/** A page is known by its id's 32 digits. */
const wantedBy = ({ name, source, id }: z.infer<typeof Remote>): Specifier => ({
  name: foldName(name ?? id),
  namespace: source.namespace.toLowerCase(),
  id: plainId(id),
});

function bodyOf({ description, render, policy }: z.infer<typeof Router>): string {
  const some = (lead: string, names: string[] = []) => (names.length > 0 ? [`${lead} ${names.join(", ")}.`] : []);
  const rules = [
    ...(render?.rules ?? []),
    ...(policy?.scope === "members-only" ? ["Use only the members listed here."] : []),
    ...some("Before any other member, read", policy?.prerequisites),
    ...some("If no member fits, fall back on", policy?.fallback),
  ];
  return [description || "A set of skills.", ...rules.map((rule) => `- ${rule}`)].join("\n");
}

function toRow(path: string, record: Record<string, unknown>): RouterRow {
  if (record.kind !== "router") throw new Error("`kind` must be router");
  const { data, error } = record.type === "remote" ? Remote.safeParse(record) : Router.safeParse(withoutBlanks(record));
  if (error) throw new Error(describeIssue(error.issues[0]!));
  // The model could not read such a Router from a location, so it is not advertised.
  const row = {
    path,
    kind: "router",
    manualOnly: true,
    description: data.description ?? "",
    aliases: data.aliases?.map(foldName),
  } as const;
  if ("source" in data) return { ...row, name: wantedBy(data).name, body: "", pointsTo: wantedBy(data) };

  const members: Member[] = Array.isArray(data.members)
    ? data.members.map((one) =>
        one.type === "local" ? { ...one, path: expandPath(one.path, dirname(path)) } : wantedBy(one),
      )
    : data.members.include;
  return { ...row, name: foldName(data.name), body: bodyOf(data), members };
}

/** A Router that is wrong costs only itself. */
export function routersIn(path: string, values: unknown, problems: string[]): RouterRow[] {
  const { data, error } = File.safeParse(values);
  if (error) problems.push(`${path}: ${describeIssue(error.issues[0]!)}. Correct the file.`);
  const records = [
    ...(data?.records ?? []),
    ...Object.entries(data?.routers ?? {}).map(([name, one]) => ({ kind: "router", name, ...one })),
  ];
  const rows: RouterRow[] = [];
  for (const [at, record] of records.entries()) {
    const [fault] = attempt(() => rows.push(toRow(path, record)));
    if (fault) problems.push(`${path}: the Router ${record.name ?? `at position ${at + 1}`} is left out. ${fault}.`);
  }
  return rows;
}
