// Measures what redaction leaks, how much real source it changes, and how its time grows.
//   npm run bench:redaction -- [ANOTHER_CHECKOUT]
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { decode } from "../../shared/decode.ts";
import { redact, redactKeys } from "../../shared/redaction/redact.ts";
import { serviceLog } from "./log.ts";
import { figure, median, verdict } from "./measure.ts";
import { ALPHABETS, FORMS, leaks } from "./passwords.ts";

const MB = 1e6;
const PASSWORDS = 2000;
const SOURCE = /\.(?:[cm]?[jt]sx?|json|mdx?|ya?ml|toml|py|sh|html|css|txt|rs|go|c|h|rb|lua)$/;

const [checkout] = process.argv.slice(2);
const other = checkout
  ? await import(pathToFileURL(path.resolve(checkout, "shared/redaction/redact.ts")).href)
  : undefined;
const percent = (found) => `${figure((100 * found.length) / PASSWORDS)}%`;

function measureLeaks() {
  const rows = {};
  const missed = [];
  for (const [name, form] of Object.entries(FORMS)) {
    const row = {};
    for (const [alphabet, length] of [
      ["symbols", 16],
      ["base64", 32],
    ]) {
      const { whole, part } = leaks(redact, form, ALPHABETS[alphabet], length, PASSWORDS);
      row[alphabet] = `${percent(whole)}, ${percent(part)}`;
      if (part.length >= PASSWORDS * 0.005) missed.push(name);
      if (!other) continue;
      const theirs = leaks(other.redact, form, ALPHABETS[alphabet], length, PASSWORDS);
      row[`${alphabet}, other`] = `${percent(theirs.whole)}, ${percent(theirs.part)}`;
    }
    const [worst] = Object.keys(ALPHABETS)
      .flatMap((alphabet) => [8, 12, 24].map((length) => ({ alphabet, length })))
      .map((each) => ({
        ...each,
        ...leaks(redact, form, ALPHABETS[each.alphabet], each.length, PASSWORDS, each.length),
      }))
      .sort((a, b) => b.part.length - a.part.length);
    rows[name] = { ...row, "worst of the rest": `${percent(worst.part)} (${worst.alphabet}, ${worst.length})` };
  }
  console.log(`Of ${PASSWORDS} passwords, those that leak whole, and those that leak six characters in a row:`);
  console.table(rows);
  verdict(missed.length === 0, `under 0.5% leak in each form, with symbols and with base64 ${missed.join(", ")}`);
}

/** The lines of `text` that its redacted copy lacks. */
function changedLines(text, redacted) {
  if (redacted === text) return 0;
  const kept = new Map();
  for (const line of redacted.split("\n")) kept.set(line, (kept.get(line) ?? 0) + 1);
  return text.split("\n").filter((line) => kept.set(line, (kept.get(line) ?? 0) - 1).get(line) < 0).length;
}

function measureSource() {
  const folder = fs.realpathSync(path.join(import.meta.dirname, "../../node_modules"));
  const total = { files: 0, lines: 0, ours: 0, keys: 0, theirs: 0, again: 0 };
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || !SOURCE.test(entry.name)) continue;
    const text = decode(fs.readFileSync(path.join(entry.parentPath, entry.name)));
    const redacted = redact(text);
    total.files++;
    total.lines += text.split("\n").length;
    total.ours += changedLines(text, redacted);
    total.keys += changedLines(text, redactKeys(text));
    if (redacted !== text) total.again += changedLines(redacted, redact(redacted));
    if (other) total.theirs += changedLines(text, other.redact(text));
  }
  console.log(
    `\nnode_modules, ${figure(total.lines)} lines in ${figure(total.files)} files: ` +
      `${figure(total.ours)} lines change, and ${figure(total.keys)} with keys alone`,
  );
  verdict(total.again === 0, `a second redaction changes ${total.again} more`);
  if (other) verdict(total.ours < total.theirs, `the other checkout changes ${figure(total.theirs)}`);
}

/** Processor time, which other work on the machine disturbs less than the clock's. */
function cost(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function measureTime() {
  // A secret in every hundredth line.
  let lines = 0;
  const log = serviceLog(10 * MB, 1, "").replace(/\n/g, () => (++lines % 100 ? "\n" : ` password=hunter${lines}\n`));
  const [small, medium, large] = [log.slice(0, MB), log, log.repeat(10)].map((text) => decode(Buffer.from(text)));
  const trials = {
    // Ten times over, since once is too short to time.
    small: () => Array.from({ length: 10 }, () => redact(small)),
    medium: () => redact(medium),
    large: () => redact(large),
    keys: () => redactKeys(medium),
    theirs: () => other?.redact(medium),
  };
  const rounds = Array.from({ length: 5 }, () => Object.values(trials).map(cost));
  const ms = Object.fromEntries(Object.keys(trials).map((name, at) => [name, median(rounds.map((each) => each[at]))]));
  console.log(`\nA 10 MB log takes ${figure(ms.medium)} ms, and keys alone ${figure(ms.keys / ms.medium)} of that`);
  verdict(
    (10 * ms.medium) / ms.small <= 12,
    `10 MB takes ${figure((10 * ms.medium) / ms.small)} times as long as 1 MB; the target is 12`,
  );
  verdict(
    ms.large / ms.medium <= 12,
    `100 MB takes ${figure(ms.large / ms.medium)} times as long as 10 MB; the target is 12`,
  );
  if (other)
    verdict(ms.medium / ms.theirs <= 1.2, `10 MB takes ${figure(ms.medium / ms.theirs)} of the other checkout's time`);
}

measureTime();
measureLeaks();
measureSource();
