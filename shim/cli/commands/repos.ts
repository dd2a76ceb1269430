import { type Command, InvalidArgumentError, Option } from "commander";
import { describeScope, Patterns, type RepositoryScope } from "../../../shared/api/scopes.ts";
import { parseName, repeated, teamClient, updateCache } from "../context.ts";
import { type JsonOption, print } from "../output.ts";

type Options = JsonOption & { only?: string[]; require?: string[]; everywhere?: boolean; optional?: boolean };

function addPatterns(text: string, earlier: string[] = []): string[] {
  const { data, error } = Patterns.safeParse([...earlier, ...text.split(",")]);
  if (error) throw new InvalidArgumentError(`${error.issues[0]!.message}.`);
  return data;
}

async function run(names: string[], options: Options, command: Command): Promise<void> {
  const request = {
    onlyIn: options.everywhere ? [] : options.only,
    requiredIn: options.optional ? [] : options.require,
  };
  const isChange = Boolean(request.onlyIn ?? request.requiredIn);
  if (isChange && names.length === 0) command.error("error: name the records to change");
  const client = teamClient();
  const scopes: RepositoryScope[] = names.length === 0 ? (await client.listScopes()).scopes : [];
  for (const name of names) scopes.push(await (isChange ? client.setScope(name, request) : client.scopeOf(name)));
  if (isChange) await updateCache();
  print(options, scopes, () =>
    scopes.length > 0
      ? scopes.map((one) => `${one.name} is ${describeScope(one)}.`)
      : "No record is limited to a repository, or required in one.",
  );
}

export function addRepos(program: Command): void {
  program
    .command("repos")
    .summary("limit records to some repositories, or require them there")
    .description("Limit records to some repositories, or require them there. With no option, show what holds.")
    .argument("[name...]", "the records' names", repeated(parseName))
    .option("--only <repos>", "offer and load them only in these, such as acme/api,acme/web-*", addPatterns)
    .addOption(new Option("--everywhere", "lift the limit").conflicts("only"))
    .option("--require <repos>", "load them in every conversation in these (admin, unless private)", addPatterns)
    .addOption(new Option("--optional", "lift the requirement").conflicts("require"))
    .action(run);
}
