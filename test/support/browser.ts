import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";

const lookup = "command -v chromium || command -v chromium-browser || command -v google-chrome";

/** The browser that is installed, since the tests download none. */
export const browserPath = process.env.CHROMIUM ?? spawnSync("sh", ["-c", lookup], { encoding: "utf8" }).stdout.trim();

export const launchBrowser = () =>
  chromium.launch({ executablePath: browserPath, args: ["--disable-gpu", "--disable-quic"] });
