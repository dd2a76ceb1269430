import { randomFrom } from "./random.ts";

const SERVICES = "api billing ledger search mailer gateway scheduler inventory".split(" ");
export const WORDS =
  `request completed started retrying connection cache upstream payload validated queued worker session
  invoice customer refreshed timeout shard replica committed migration handler latency checkpoint flushed`.split(/\s+/);

/** A service's log, with times, ids, paths and identifiers, so that its vocabulary grows as a real one's does. */
export function serviceLog(bytes, seed, needle) {
  const random = randomFrom(seed);
  const pick = (list) => list[random(list.length)];
  const lines = [];
  for (let size = 0; size < bytes; size += lines.at(-1).length + 1) {
    const time = new Date(1.8e12 + lines.length * 37).toISOString();
    const level = random(200) === 0 ? "ERROR" : pick(["INFO", "INFO", "DEBUG", "WARN"]);
    const words = Array.from({ length: 3 + random(4) }, () => pick(WORDS)).join(" ");
    const detail = pick([
      `GET /v1/${pick(WORDS)}/${random(50_000)}`,
      `at ${pick(WORDS)}Handler (src/${pick(WORDS)}.ts:${random(900)})`,
    ]);
    lines.push(
      `${time} ${level} [${pick(SERVICES)}] ${words} ${detail} trace=${random(2 ** 32).toString(16)} ${random(999)}ms`,
    );
  }
  lines[Math.floor(lines.length * 0.7)] += ` ${needle}`;
  return `${lines.join("\n")}\n`;
}
