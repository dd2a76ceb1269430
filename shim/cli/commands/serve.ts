import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { plural } from "../../../shared/text.ts";
import { storedJson, writeDurable } from "../../lib/files.ts";
import { PACKAGE_ROOT } from "../../lib/package.ts";
import { ApiClient } from "../../manage/client.ts";
import { parseToken } from "../../settings/login.ts";
import { homeOf } from "../../settings/places.ts";
import { invocation, wholeNumber } from "../context.ts";
import { type JsonOption, print } from "../output.ts";
import { lockData } from "../serve/data-lock.ts";
import { bundleWorker, startWorker } from "../serve/local-worker.ts";
import { findRuntime } from "../serve/runtime.ts";
import { vacuum } from "../serve/vacuum.ts";
import { watchWorkerd } from "../serve/watchdog.ts";
import { welcome } from "../serve/welcome.ts";

const tokenFile = storedJson(1, { token: z.string() }, writeDurable);

function generatedToken(data: string): string {
  const path = join(data, "admin-token.json");
  const { token } = tokenFile.read(path) ?? { token: `sluice_${randomBytes(32).toString("base64url")}` };
  tokenFile.write(path, { token });
  return token;
}

async function publishStarters(client: ApiClient): Promise<void> {
  if ((await client.head()).revision > 0) return;
  const { publishTree } = await import("../../manage/publish/publish.ts");
  const report = await publishTree(client, join(PACKAGE_ROOT, "starter-skills"), { onProgress() {} });
  console.error(
    `Published ${plural(report.new.length, "starter skill")}: ${report.new.map(({ name }) => name).join(", ")}\n`,
  );
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .summary("run the Worker on this machine")
    .description(
      "Run the Worker on workerd, on loopback, with storage that lasts. " +
        "The admin token is SLUICE_ADMIN_TOKEN, or else one that is made on the first run and kept with the data.",
    )
    .option("--port <n>", "the port, or 0 for any free one", wholeNumber(0, 65535), 8787)
    .option("--data <dir>", "where the catalog is kept (default: server/ in SLUICE_HOME)")
    .option("--starter", "publish the starter skills if the catalog is new")
    .action(async (options: JsonOption & { port: number; data?: string; starter?: boolean }) => {
      const { port } = options;
      const { env } = invocation;
      const home = homeOf(invocation);
      const data = resolve(options.data ?? join(home, "server"));
      mkdirSync(data, { recursive: true, mode: 0o700 });
      const given = env.SLUICE_ADMIN_TOKEN;
      const ownToken = given && parseToken(given);

      const runtime = await findRuntime(home);
      // A killed server's lock goes stale while the Worker is bundled.
      const [bundle] = await Promise.all([bundleWorker(runtime), lockData(data)]);
      const adminToken = ownToken || generatedToken(data);
      // A server that was killed did not get to it.
      vacuum(data);
      watchWorkerd();
      const worker = await startWorker(runtime, bundle, { port, data, adminToken, env }).catch((error) => {
        const isTaken = /address already in use/i.test(messageOf(error));
        throw isTaken ? new SluiceError("conflict", `Port ${port} is in use. Choose another with --port.`) : error;
      });
      // Miniflare's own handler comes first, and ends workerd.
      process.once("exit", () => vacuum(data));
      try {
        if (options.starter) await publishStarters(new ApiClient({ url: worker.url, token: adminToken }));
      } catch (error) {
        await worker.stop();
        throw error;
      }
      print(options, { url: worker.url, data, token: given ? undefined : adminToken }, welcome);
    });
}
