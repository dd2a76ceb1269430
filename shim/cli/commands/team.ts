import { type Command, Option } from "commander";
import { describeOwnership, type Team } from "../../../shared/api/teams.ts";
import { plural } from "../../../shared/text.ts";
import { parseName, repeated, teamClient, updateCache } from "../context.ts";
import { confirm, EXIT, type JsonOption, print, printTable, table } from "../output.ts";

const TEAM = ["<team>", "the team's name", parseName] as const;
const WHO = ["<who...>", "the names or ids that `sluice people` lists"] as const;

const maintainersOf = ({ members }: Team): string[] =>
  members.filter(({ isMaintainer }) => isMaintainer).map(({ name }) => name);

function describeTeam({ name, records, members }: Team): string[] {
  const rows = members.map((one) => [
    one.name,
    one.isMaintainer ? "maintainer" : "member",
    one.fromProvider ? "a group at the provider" : "",
  ]);
  return [
    `${name} owns ${plural(records, "record")}.`,
    ...(rows.length > 0 ? table(["NAME", "ROLE", "FROM"], rows) : []),
  ];
}

type OwnerOptions = JsonOption & { to?: string; none?: boolean; private?: boolean; public?: boolean; yes?: boolean };

async function changeOwner(names: string[], options: OwnerOptions, command: Command): Promise<void> {
  const request = { owner: options.none ? null : options.to, private: options.public ? false : options.private };
  if (request.owner === undefined && request.private === undefined)
    command.error("error: give --to TEAM, --none, --private or --public");
  const warning = `Everyone will see ${names.join(", ")}, earlier versions included.`;
  if (options.public && !(await confirm(warning, options))) {
    process.exitCode = EXIT.failed;
    return;
  }
  const changed = [];
  for (const name of names) changed.push({ name, ...(await teamClient().setOwnership(name, request)) });
  await updateCache();
  print(options, changed, (all) => all.map((one) => `${one.name} is ${describeOwnership(one)}.`));
}

export function addTeam(program: Command): void {
  const team = program.command("team").description("list teams, and manage them and their members");

  team
    .command("list", { isDefault: true })
    .description("list the teams")
    .action(async (options: JsonOption) =>
      printTable(
        options,
        (await teamClient().listTeams()).teams,
        "There are no teams. Make one with `sluice team create NAME`.",
        {
          NAME: "name",
          RECORDS: "records",
          MAINTAINERS: (one) => maintainersOf(one).join(", "),
        },
      ),
    );

  team
    .command("show")
    .description("list a team's members")
    .argument(...TEAM)
    .action(async (name: string, options: JsonOption) => print(options, await teamClient().team(name), describeTeam));

  team
    .command("create")
    .description("create a team (admin)")
    .argument(...TEAM)
    .action(async (name: string, options: JsonOption) =>
      print(options, await teamClient().createTeam(name), () => `Add people with \`sluice team add ${name} NAME\`.`),
    );

  team
    .command("delete")
    .description("delete a team that owns nothing (admin)")
    .argument(...TEAM)
    .action(async (name: string, options: JsonOption) =>
      print(options, (await teamClient().deleteTeam(name)).teams, () => `Deleted the team ${name}.`),
    );

  team
    .command("add")
    .description("add members, or change whether they are maintainers")
    .argument(...TEAM)
    .argument(...WHO)
    .option("--maintainer", "they publish, approve, roll back and revoke the team's records")
    .action(async (name: string, people: string[], options: JsonOption & { maintainer?: boolean }) => {
      for (const who of people) await teamClient().addMember(name, who, Boolean(options.maintainer));
      print(options, await teamClient().team(name), describeTeam);
    });

  team
    .command("remove")
    .description("take members out; their machines drop its private records at the next check")
    .argument(...TEAM)
    .argument(...WHO)
    .action(async (name: string, people: string[], options: JsonOption) => {
      for (const who of people) await teamClient().removeMember(name, who);
      print(options, await teamClient().team(name), describeTeam);
    });

  program
    .command("owner")
    .description("give records to a team, or make them private or public")
    .argument("<name...>", "the records' names", repeated(parseName))
    .option("--to <team>", "the team that is to own them", parseName)
    .addOption(new Option("--none", "leave them to the admins").conflicts(["to", "private"]))
    .addOption(new Option("--private", "only their team and admins see them").conflicts("public"))
    .option("--public", "everyone sees them")
    .option("--yes", "do not ask first")
    .action(changeOwner);
}
