import * as z from "zod";
import { RecordName } from "../records/names.ts";
import { spellRepository } from "../records/repositories.ts";

const MAX_PATTERNS = 100;

/** A repository as it may be typed: a remote's URL, `host/org/name` or `org/name`. */
export const Repository = z.string().max(300);

const Pattern = Repository.overwrite(spellRepository).regex(
  /^(?:\*|[^\s\p{C},/]+(?:\/[^\s\p{C},/]+)+)$/u,
  "Must be a repository such as acme/api, github.com/acme/api or acme/*",
);

export const Patterns = z.array(Pattern).max(MAX_PATTERNS);

export const RepositoryScope = z
  .object({
    name: RecordName,
    onlyIn: z.array(z.string()).describe("It is for these repositories alone. With none, it is for everywhere."),
    requiredIn: z.array(z.string()).describe("Every conversation in these repositories gets it."),
  })
  .meta({ id: "RepositoryScope" });
export type RepositoryScope = z.infer<typeof RepositoryScope>;

export const ScopeList = z.object({ scopes: z.array(RepositoryScope) }).meta({ id: "RepositoryScopes" });

export const ScopeRequest = z
  .object({ onlyIn: Patterns.optional(), requiredIn: Patterns.optional() })
  .meta({ id: "RepositoryScopeRequest", description: "A list that is given replaces the record's. The other stays." });
export type ScopeRequest = z.infer<typeof ScopeRequest>;

export const describeScope = ({ onlyIn, requiredIn }: RepositoryScope): string =>
  (onlyIn.length > 0 ? `only for ${onlyIn.join(", ")}` : "for every repository") +
  (requiredIn.length > 0 ? `, and required in ${requiredIn.join(", ")}` : "");
