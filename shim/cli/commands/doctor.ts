import type { Command } from "commander";
import { markedProse } from "../../../shared/marks.ts";
import { olderTools } from "../../agents/pi/older-tools.ts";
import { diagnose } from "../../pipeline/diagnostics/diagnose.ts";
import { workspace } from "../context.ts";
import { EXIT, type JsonOption, paint, print } from "../output.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the settings, the login, the cache and every source")
    .action(async (options: JsonOption) => {
      const opened = await workspace();
      const checks = await diagnose(opened, { olderTools: await olderTools(opened.invocation) });
      const ok = checks.every(({ status }) => status !== "failed");
      print(options, { ok, checks }, () =>
        checks.map(
          ({ status, topic, message }) =>
            `${paint(COLOURS[status], status.padEnd(8))} ${topic.padEnd(10)} ${markedProse(message)}`,
        ),
      );
      if (!ok) process.exitCode = EXIT.failed;
    });
}
