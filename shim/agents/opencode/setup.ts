// OpenCode loads every file in its plugins folder. Ours finds the installation, whose plugin grants what it needs.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { CLI_ARGV } from "../../lib/package.ts";
import { type Edit, type Job, ownFile } from "../setup/edit.ts";
import { HAS_SHELL, launcherOf } from "../setup/launcher.ts";

/** The launcher knows where Sluice is, also after an upgrade. `input.$` is OpenCode's shell. */
const finderFor = (home: string): string =>
  HAS_SHELL ? `await input.$\`\${${JSON.stringify(launcherOf(home))}} --where\`.text()` : JSON.stringify(CLI_ARGV[1]);

const pluginText = (home: string): string => `// Written by \`sluice setup opencode\`.
import { pathToFileURL } from "node:url";

export default async function sluice(input, options) {
  try {
    process.env.SLUICE_HOME ||= ${JSON.stringify(home)};
    const cli = ${finderFor(home)};
    const { load } = await import(new URL("load.mjs", pathToFileURL(cli)).href);
    return await (await load("shim/agents/opencode/plugin.ts")).default(input, options);
  } catch (error) {
    console.warn(\`Sluice did not load. Run "sluice doctor", or delete \${import.meta.filename}. \${error.message}\`);
    return {};
  }
}
`;

export function editOpenCode({ folder, home, remove }: Job): Edit {
  const path = join(folder, "plugins", "sluice.js");
  return { files: [ownFile(path, remove ? "" : pluginText(home))], wasThere: existsSync(path), entry: CLI_ARGV[1]! };
}
