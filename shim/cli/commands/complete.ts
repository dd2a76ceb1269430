import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { describeIssue, SluiceError } from "../../../shared/errors.ts";
import { workspaceOpener } from "../../catalog/workspace.ts";
import { parseJson } from "../../lib/files.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { WAITS_FOR_CONSENT } from "../../settings/consent.ts";
import { expandPath } from "../../settings/places.ts";
import { CompletionRequest, completionReply } from "../completion-protocol.ts";
import { invocation } from "../context.ts";

/** Callers allow 10 s in all. */
const CATALOG_WAIT_MS = 5000;

export function addComplete(program: Command): void {
  program
    .command("complete")
    .summary("complete a $name for an editor")
    .description(
      "Read one request of completion protocol v1 on stdin, and print the reply as JSON. See docs/activation.md.",
    )
    .action(async () => {
      const { data: request, error } = CompletionRequest.safeParse(parseJson(await buffer(process.stdin)));
      if (error)
        throw new SluiceError("invalid_request", `That is no completion request. ${describeIssue(error.issues[0]!)}.`);
      const cwd = expandPath(request.cwd, invocation.cwd);
      const config = request.config && expandPath(request.config, cwd);
      if (config && !existsSync(config))
        throw new SluiceError("not_found", `${config} does not exist. Correct \`config\`.`);

      const lifetime = new AbortController();
      const env = { ...invocation.env, ...(config && { CONTEXT_BROKER_CONFIG: config }) };
      const { catalog, problems } = await workspaceOpener(lifetime.signal)({ ...invocation, env, cwd });
      // What waits for consent is left out of the menu, and is no fault.
      const faults = problems.filter((problem) => !problem.includes(WAITS_FOR_CONSENT));
      if (faults.length > 0) throw new SluiceError("invalid_request", faults.join("\n"));
      await finishesWithin(catalog.prepare(), CATALOG_WAIT_MS);
      console.log(JSON.stringify(completionReply(request, catalog)));
      lifetime.abort();
    });
}
