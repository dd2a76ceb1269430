import * as z from "zod";
import { RecordName } from "../records/names.ts";

export const TeamName = RecordName;

export const Ownership = z.object({
  owner: TeamName.optional().describe("The team whose maintainers decide about it. With none, admins do."),
  private: z.boolean().optional().describe("Only its team and admins can see it."),
});
export type Ownership = z.infer<typeof Ownership>;

export const OwnershipRequest = z
  .object({
    owner: TeamName.nullable().optional().describe("`null` leaves it to the admins. If absent, it stays as it is."),
    private: Ownership.shape.private,
  })
  .meta({ id: "OwnershipRequest" });
export type OwnershipRequest = z.infer<typeof OwnershipRequest>;

export const describeOwnership = ({ owner, private: isPrivate }: Ownership): string =>
  owner ? `${isPrivate ? "private to" : "owned by"} ${owner}` : "owned by no team";

export const Member = z
  .object({
    id: z.string(),
    name: z.string(),
    isMaintainer: z.boolean(),
    fromProvider: z.boolean().describe("A group at the identity provider gives it, so only the provider can end it."),
  })
  .meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const Team = z
  .object({
    name: TeamName,
    records: z.int().describe("Its live records that the caller may see."),
    members: z.array(Member).describe("Someone outside the team sees only its maintainers."),
  })
  .meta({ id: "Team" });
export type Team = z.infer<typeof Team>;

export const TeamList = z.object({ teams: z.array(Team) }).meta({ id: "Teams" });

export const MemberRequest = z.object({ isMaintainer: z.boolean().default(false) }).meta({ id: "MemberRequest" });
