import type { Command } from "commander";
import type { Account, Belongings, Handover } from "../../../shared/api/accounts.ts";
import { plural } from "../../../shared/text.ts";
import { repeated, teamClient, wholeNumber } from "../context.ts";
import { confirm, EXIT, type JsonOption, print, printTable } from "../output.ts";

const teamsOf = ({ teams, maintains }: Account): string =>
  teams.map((team) => (maintains.includes(team) ? `${team} (maintainer)` : team)).join(", ");

/** A line for each thing, with what becomes of it. */
function describeFates(belongings: Belongings, kept: Handover, to?: string): string[] {
  const { account, sessions, tokens, madeTokens, links, submissions, leaderless } = belongings;
  const inConsole = sessions.filter(({ machine }) => !machine).length;
  const line = (isKept: boolean, what: string) => `  ${isKept ? "hand over" : "end      "}  ${what}`;
  return [
    `Offboarding ${account.name}${to ? `, with ${to} taking over` : ""}:`,
    ...(inConsole > 0 ? [line(false, plural(inConsole, "session"))] : []),
    ...sessions.flatMap(({ machine }) => (machine ? [line(false, `their sign-in on ${machine}`)] : [])),
    ...tokens.map(({ name }) => line(false, `their token ${name}`)),
    ...account.teams.map((team) => line(false, `their place in ${team}`)),
    ...madeTokens.map(({ name, kind }) =>
      line(kept.tokens.includes(name), `the token ${name}, which they made for a ${kind}`),
    ),
    ...links.map(({ id, view }) => line(kept.links.includes(id), `link ${id}, to the View ${view}`)),
    ...submissions.map(({ id, name }) => line(kept.submissions.includes(id), `review ${id}, of ${name}`)),
    ...leaderless.map(
      (team) => `${team} has no other maintainer. Name one with \`sluice team add ${team} NAME --maintainer\`.`,
    ),
    ...(kept.tokens.length + kept.links.length > 0
      ? [`${account.name} has seen the secret of each token and link that is handed over, so replace those soon.`]
      : []),
  ];
}

type Options = JsonOption & {
  to?: string;
  endToken?: string[];
  endLink?: number[];
  endReview?: number[];
  dryRun?: boolean;
  yes?: boolean;
};

async function offboard(who: string, options: Options, command: Command): Promise<void> {
  const { to } = options;
  const client = teamClient();
  const belongings = await client.belongings(who);
  function without<T>(all: T[], ended: T[] = []): T[] {
    const stranger = ended.find((one) => !all.includes(one));
    if (stranger !== undefined) command.error(`error: ${belongings.account.name} leaves no "${stranger}" behind`);
    return to ? all.filter((one) => !ended.includes(one)) : [];
  }
  const handOver = {
    tokens: without(
      belongings.madeTokens.map(({ name }) => name),
      options.endToken,
    ),
    links: without(
      belongings.links.map(({ id }) => id),
      options.endLink,
    ),
    submissions: without(
      belongings.submissions.map(({ id }) => id),
      options.endReview,
    ),
  };
  const fates = describeFates(belongings, handOver, to);
  if (options.dryRun) return print(options, belongings, () => fates);
  if (!(await confirm(fates.join("\n"), options))) {
    console.error("Nothing changed.");
    process.exitCode = EXIT.failed;
    return;
  }
  const done = await client.offboard(belongings.account.id, { to, handOver });
  print(
    options,
    done,
    ({ account }) => `Offboarded ${account.name}. Their machines drop the team's skills at the next check.`,
  );
}

export function addPeople(program: Command): void {
  program
    .command("people")
    .description("list the people and jobs, with their roles and teams (admin)")
    .option("--all", "add those who have left")
    .action(async (options: JsonOption & { all?: boolean }) => {
      const accounts = (await teamClient().listAccounts()).accounts.filter(({ closedAt }) => options.all || !closedAt);
      printTable(options, accounts, "Nobody has a token or has signed in yet.", {
        NAME: "name",
        ID: "id",
        KIND: "kind",
        ROLE: ({ role, closedAt }) => (closedAt ? "left" : (role ?? "lapsed")),
        TEAMS: teamsOf,
      });
    });

  program
    .command("offboard")
    .summary("end someone's access, and end or hand over what they leave behind (admin)")
    .description(
      "End someone's sessions, tokens and places in teams. The tokens and links that they made, and their waiting " +
        "submissions, end too, unless someone takes them over.",
    )
    .argument("<who>", "a name or an id that `sluice people --all` lists")
    .option("--to <who>", "the person who takes over")
    .option("--end-token <name>", "with --to: end this one all the same; repeatable", repeated(String))
    .option("--end-link <id>", "likewise", repeated(wholeNumber(1, 1e9)))
    .option("--end-review <id>", "likewise", repeated(wholeNumber(1, 1e9)))
    .option("--dry-run", "show what would happen, and change nothing")
    .option("--yes", "do not ask first")
    .action(offboard);

  program
    .command("readmit")
    .description("let someone who was offboarded sign in again (admin)")
    .argument("<who>", "a name or an id that `sluice people --all` lists")
    .action(async (who: string, options: JsonOption) =>
      print(options, await teamClient().readmit(who), ({ name }) => `${name} can sign in again, to a new account.`),
    );
}
