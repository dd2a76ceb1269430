// Agents run Sluice through one small script in its home, so what they store outlasts an upgrade of Node or Sluice.
import { dirname, join } from "node:path";
import { statOf } from "../../lib/files.ts";
import { CLI_ARGV, shellLine } from "../../lib/package.ts";
import { type FileChange, ownFile } from "./edit.ts";

export const HAS_SHELL = process.platform !== "win32";
const VERSION = /\d+\.\d+\.\d+[^/]*/;

export const launcherOf = (home: string): string => join(home, "bin", "sluice");

/** The home that an entry was written for. */
export const homeOfLauncher = (command = ""): string | undefined =>
  launcherOf(dirname(dirname(command))) === command ? dirname(dirname(command)) : undefined;

/** The `sluice` command, as an agent's configuration has it. */
export const launcherArgvOf = (home: string): string[] => (HAS_SHELL ? [launcherOf(home)] : CLI_ARGV);

/** A pattern for the same path under any version, which is where Homebrew, mise and nvm put the next one. */
const anyVersionOf = (path: string): string =>
  path
    .split(VERSION)
    .map((part) => shellLine([part]))
    .join("*");

/** While both stored paths are there, it starts no process but Node. Exit code 2 would block the user's prompt. */
export const launcherText = (home: string, [node = "", cli = ""] = CLI_ARGV): string => `#!/bin/sh
# Written by \`sluice setup\`. Your agents run Sluice through this file.
node=${shellLine([node])}
cli=${shellLine([cli])}
[ -n "$SLUICE_HOME" ] || export SLUICE_HOME=${shellLine([home])}

# After an upgrade, the last candidate that fits is taken.
if [ ! -x "$node" ]; then
  for one in "$(command -v node)" ${anyVersionOf(node)}; do
    case $one in /*) ;; *) continue ;; esac
    case $("$one" --version 2>/dev/null </dev/null) in v22.19.* | v22.[2-9]?.* | v2[3-9].* | v[3-9]?.*) node=$one ;; esac
  done
fi
if [ ! -f "$cli" ]; then
  for one in ${anyVersionOf(cli)} "$(readlink -f "$(command -v sluice)" 2>/dev/null)"; do
    case $one in */bin/sluice.mjs) [ -f "$one" ] && cli=$one ;; esac
  done
fi

[ "$1" = --where ] && [ -f "$cli" ] && printf %s "$cli" && exit 0
[ -x "$node" ] && [ -f "$cli" ] && exec "$node" "$cli" "$@"
echo "Sluice, or the Node that it needs, is gone. Install it, and run 'sluice setup' for this agent again." >&2
exit 1
`;

const canRun = (home: string): boolean => ((statOf(launcherOf(home))?.mode ?? 0) & 0o100) !== 0;

export const editLauncher = (home: string): FileChange[] =>
  HAS_SHELL
    ? [
        {
          ...ownFile(launcherOf(home), launcherText(home)),
          ...(!canRun(home) && { text: launcherText(home) }),
          mode: 0o700,
        },
      ]
    : [];
