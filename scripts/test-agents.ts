// Installs the pinned clients if they are missing, then runs test/agents with loopback as the only network.
// Arguments go to vitest: `npm run test:agents -- -t Codex`.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { becomeProcess } from "../bin/launcher.mjs";
import { installIfMissing } from "./install.mjs";

const SUITE = path.join(import.meta.dirname, "../test/agents");

// Anyone but root needs a user namespace in order to make a network one.
const UNSHARE = [...(process.getuid?.() === 0 ? [] : ["--map-root-user"]), "--net"];
const isolated = (...argv: string[]) => [
  ...UNSHARE,
  ...["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh", ...argv],
];

const trial = spawnSync("unshare", isolated("true"), { encoding: "utf8" });
if (trial.status !== 0) {
  console.error(`The clients run only in a network namespace, and this machine cannot make one: \
${trial.error?.message ?? trial.stderr.trim()}
That takes Linux, unshare (util-linux), ip (iproute2), and either root or unprivileged user namespaces.`);
  process.exit(1);
}

installIfMissing(path.join(SUITE, "clients"), "the pinned clients");

const vitest = ["vitest", "run", "--config", path.join(SUITE, "vitest.config.ts"), ...process.argv.slice(2)];
// Codex's sandbox lets commands write to /tmp, so a home there would not be guarded as a real one is.
await becomeProcess("unshare", isolated(...vitest), { env: { ...process.env, TMPDIR: "/var/tmp" } });
