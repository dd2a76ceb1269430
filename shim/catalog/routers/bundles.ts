// pi-context-broker once called a Router a Bundle. Only the fields that say so change, never an author's text.
import { SluiceError } from "../../../shared/errors.ts";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const withRouterPrefix = (value: unknown): unknown =>
  typeof value === "string" ? value.replace(/^bundle:/i, "router:") : value;

const MEMBER_FIELDS = new Map([
  ["local", { needs: "path", takes: ["type", "path", "name", "description", "aliases"] }],
  [
    "remote",
    { needs: "id", takes: ["type", "kind", "source", "id", "locator", "ref", "name", "description", "aliases"] },
  ],
]);

const refusal = (message: string) => new SluiceError("invalid_request", message);

function checkMember(member: unknown, where: string): void {
  if (!isFields(member)) throw refusal(`${where} is not a set of fields. Write it as {path: …}.`);
  const shape = MEMBER_FIELDS.get(String(member.type));
  if (!shape) throw refusal(`${where} has the type "${member.type}". Use local or remote.`);
  if (typeof member[shape.needs] !== "string") throw refusal(`${where} has no \`${shape.needs}\`. Add it.`);
  const unknown = Object.keys(member).find((field) => !shape.takes.includes(field));
  if (unknown) throw refusal(`${where} has the unknown field \`${unknown}\`. Remove it.`);
}

/** Converts a record if it is a Bundle or a Router, and leaves any other as it is. */
export function convertRecord(record: unknown, { checksMembers = true, isRouter = false } = {}): unknown {
  if (!isFields(record) || !(isRouter || record.kind === "bundle" || record.kind === "router")) return record;
  const converted = { ...record };
  if (record.kind === "bundle") converted.kind = "router";
  for (const key of ["id", "recordId", "ref"]) if (key in record) converted[key] = withRouterPrefix(record[key]);
  if (!Array.isArray(record.members)) return converted;

  const members = record.members.map((member: unknown) => (isFields(member) ? { type: "local", ...member } : member));
  if (checksMembers)
    for (const [at, member] of members.entries())
      checkMember(member, `Member ${at + 1} of ${record.name ?? "a Router"}`);
  return { ...converted, members };
}

export function convertCatalog(catalog: Fields, options: { checksMembers?: boolean } = {}): Fields {
  if ("bundles" in catalog && "routers" in catalog)
    throw refusal("It has both `bundles` and `routers`. Merge them into one.");
  const converted = Object.entries(catalog).map(([key, value]) => {
    if (key === "records" && Array.isArray(value)) return [key, value.map((record) => convertRecord(record, options))];
    if ((key !== "bundles" && key !== "routers") || !isFields(value)) return [key, value];
    const routers = Object.entries(value).map(([name, record]) => [
      name,
      convertRecord(record, { ...options, isRouter: true }),
    ]);
    return ["routers", Object.fromEntries(routers)];
  });
  return Object.fromEntries(converted);
}
