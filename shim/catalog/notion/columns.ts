// A Skills database's columns. Notion names its own in the owner's language, so those are found by id or type too.
import * as z from "zod";

const Text = z.object({
  plain_text: z.string().default(""),
  href: z.string().nullish(),
  mention: z.object({ page: z.object({ id: z.string() }).optional() }).optional(),
});
export type Text = z.infer<typeof Text>;
export const TextItem = z.object({ rich_text: Text }).transform(({ rich_text }) => rich_text);

const Named = z.object({ name: z.string() });
const Url = z.object({ url: z.string() }).optional();

/** A page's value in one column. A data source describes the column under the same keys, with objects for lists. */
const itemsOf = <T extends z.ZodType>(item: T) => z.array(item).catch([]);
const Property = z.object({
  id: z.string().default(""),
  type: z.string(),
  title: itemsOf(Text),
  rich_text: itemsOf(Text),
  select: Named.nullish().catch(null),
  multi_select: itemsOf(Named),
  relation: itemsOf(z.object({ id: z.string() })),
  has_more: z.boolean().optional(),
  files: itemsOf(Named.extend({ file: Url, external: Url })),
});
export type Property = z.infer<typeof Property> & { name: string };

const Properties = z
  .record(z.string(), Property)
  .transform((byName) => Object.entries(byName).map(([name, one]): Property => ({ ...one, name })));

export const Page = z.object({
  id: z.string(),
  created_time: z.string().default(""),
  last_edited_time: z.string().default(""),
  in_trash: z.boolean().default(false),
  url: z.string().optional(),
  properties: Properties,
});
export type Page = z.infer<typeof Page>;

export const Table = z.object({
  id: z.string(),
  title: itemsOf(Text),
  parent: z.object({ database_id: z.string().optional() }).optional(),
  database_type: z.string().nullish(),
  properties: Properties,
});
export type Table = z.infer<typeof Table>;

export const plainText = (texts: Text[] = []): string =>
  texts
    .map(({ plain_text }) => plain_text)
    .join("")
    .trim();

const hasId = ({ id }: Property, word: string): boolean =>
  id.replaceAll("%3A", ":").replaceAll("%2F", "/").startsWith(`notion://skills/${word}`);

export function columnsOf(properties: Property[]) {
  const ofType = (type: string) => properties.filter((one) => one.type === type);
  const named = (type: string, name: string) =>
    ofType(type).find((one) => one.name.trim().toLowerCase() === name || hasId(one, name));
  const only = (candidates: Property[]) => (candidates.length === 1 ? candidates[0] : undefined);
  const references = named("rich_text", "references");
  return {
    title: ofType("title")[0],
    description: named("rich_text", "description") ?? only(ofType("rich_text").filter((one) => one !== references)),
    files: named("files", "files") ?? only(ofType("files")),
    tags: named("multi_select", "tags") ?? only(ofType("multi_select")),
    kind: named("select", "kind"),
    members: named("relation", "members"),
    references,
  };
}

/** Whether a database that a search turned up is meant for skills. */
export function holdsSkills({ database_type, properties }: Table): boolean {
  const has = (name: string) => properties.some((one) => one.name.trim().toLowerCase() === name);
  return (
    database_type === "skills" ||
    properties.some((one) => hasId(one, "")) ||
    (has("description") && has("files") && (has("kind") || has("skill name")))
  );
}
