import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT, shellLine } from "../../lib/package.ts";
import { paint } from "../output.ts";

/** The lines to paste. `token` is absent when the user gave their own, which must not reach a log. */
export function welcome({ url, data, token }: { url: string; data: string; token?: string }): string[] {
  const root = shellLine([PACKAGE_ROOT]);
  const sluice = shellLine(["node", join(PACKAGE_ROOT, "bin", "sluice.mjs")]);
  const heading = (text: string) => paint("bold", text);
  return [
    heading(`Sluice is running at ${url}`),
    `  Console:     ${url}/console`,
    `  Data:        ${data}`,
    `  Admin token: ${token ?? "the value of SLUICE_ADMIN_TOKEN"}`,
    "",
    heading("In another terminal, connect your agents and try a pick:"),
    `  ${sluice} join ${url} --token ${token ?? '"$SLUICE_ADMIN_TOKEN"'}`,
    `  ${sluice} pick "this test fails one run in five on CI"`,
    "",
    heading("Then start Pi, OMP, Claude Code, Codex, Gemini CLI or OpenCode, and type $skill-name in it."),
    ...(existsSync(join(PACKAGE_ROOT, "node_modules", ".bin", "pi"))
      ? [heading("Or, with none installed, run this checkout's own:"), `  npm --prefix ${root} run pi`]
      : []),
    "",
    "Ctrl+C stops the Worker. The data stays.",
  ];
}
