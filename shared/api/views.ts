import * as z from "zod";
import { foldName, nameMatcher, RecordName } from "../records/names.ts";
import { foldTag } from "../records/tags.ts";

/** What users choose to see everything, and to go back to their default. */
const RESERVED_VIEWS = ["all", "default"];
export const MAX_VIEWS = 200;

const terms = z.array(z.string().min(1).max(200)).max(1000).default([]);

export const ViewName = RecordName.refine(
  (name) => !RESERVED_VIEWS.includes(name),
  `${RESERVED_VIEWS.join(" and ")} are reserved`,
);

export const ViewRequest = z
  .object({
    tags: terms.describe("A record with any of these tags is in the View."),
    names: terms.describe("So is one with any of these names, in which `*` stands for anything."),
    except: z
      .object({ tags: terms, names: terms })
      .optional()
      .describe("A record that these match is left out. A tag or name that is saved with `!` before it is moved here."),
    isDefault: z.boolean().default(false).describe("Whether it holds for those who choose none. At most one does."),
  })
  .meta({ id: "ViewRequest" });
export type ViewRequest = z.infer<typeof ViewRequest>;

export const TeamView = ViewRequest.extend({ name: ViewName }).meta({ id: "View" });
export type TeamView = z.infer<typeof TeamView>;

export const ViewList = z.object({ views: z.array(TeamView) }).meta({ id: "Views" });

export type ViewTerms = Omit<ViewRequest, "isDefault">;
type Test = (record: { name: string; tags?: string[] }) => boolean;

/** A View as people type it, with `!` before what is left out. */
export const typedTerms = ({ tags, names, except }: ViewTerms): Pick<ViewTerms, "tags" | "names"> => ({
  tags: [...tags, ...(except?.tags ?? []).map((tag) => `!${tag}`)],
  names: [...names, ...(except?.names ?? []).map((name) => `!${name}`)],
});

/** The reverse, with each tag in its one spelling. A View that only leaves out starts from everything. */
export function storedTerms(view: ViewTerms): ViewTerms {
  const typed = typedTerms(view);
  const side = (isOut: boolean) => {
    const of = (list: string[]) =>
      list
        // As it would be written in a shell.
        .map((term) => term.replace(/^["'\s]+|["'\s]+$/g, ""))
        .flatMap((term) => (term.startsWith("!") === isOut && term.replace(/^!+/, "")) || []);
    return {
      tags: [...new Set(of(typed.tags).map((tag) => foldTag(tag) || tag))],
      names: [...new Set(of(typed.names))],
    };
  };
  const [{ tags, names }, except] = [side(false), side(true)];
  if (except.tags.length + except.names.length === 0) return { tags, names };
  return { tags, names: tags.length + names.length > 0 ? names : ["*"], except };
}

export function viewFilter(view: ViewTerms): Test {
  const [isIn, isOut] = [matcherOf(view), view.except && matcherOf(view.except)];
  return (record) => isIn(record) && !isOut?.(record);
}

function matcherOf(view: Pick<ViewTerms, "tags" | "names">): Test {
  const tags = new Set(view.tags.map(foldTag));
  const exact = new Set(view.names.filter((name) => !name.includes("*")).map(foldName));
  const patterns = view.names.filter((name) => name.includes("*")).map(nameMatcher);
  return ({ name, tags: own = [] }) =>
    exact.has(name) || own.some((tag) => tags.has(tag)) || patterns.some((fits) => fits(name));
}

export const Share = z
  .object({
    id: z.int(),
    view: z.string(),
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
    revokedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Share" });
export type Share = z.infer<typeof Share>;

export const NewShare = z
  .object({ ...Share.shape, path: z.string().describe("The link, after the Worker's URL. It is shown once.") })
  .meta({ id: "NewShare" });
export type NewShare = z.infer<typeof NewShare>;

export const ViewPreview = z
  .object({
    links: z.array(z.int()).describe("The View's live links, if its tags or names would change."),
    served: z.int().describe("How many skills a link would serve."),
    added: z.array(RecordName).describe("Those of them that it does not serve now."),
    warnings: z.array(z.string()).default([]).describe("What may not be meant, such as a term that matches nothing."),
  })
  .meta({ id: "ViewPreview" });
export type ViewPreview = z.infer<typeof ViewPreview>;

export const ShareList = z.object({ shares: z.array(Share) }).meta({ id: "Shares" });
