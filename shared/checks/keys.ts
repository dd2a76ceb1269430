import type { Finding } from "../api/checks.ts";
import { isUtf16 } from "../bad-bytes.ts";
import { decode } from "../decode.ts";
import type { SnapshotFile } from "../records/snapshot.ts";
import { FINDINGS_PER_FILE, lineCounter } from "./text-files.ts";

const BASE62 = "[A-Za-z0-9]";
const URL_SAFE = String.raw`[\w-]`;

/**
 * Formats that nothing but a real credential has. Redaction casts a far wider net, since it loses nothing by a false
 * alarm, while one here stops a publish.
 */
const FORMATS = Object.entries({
  "a private key": String.raw`-----BEGIN [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n]{1,80}[\r\n]){1,24}([A-Za-z0-9+/]{60})`,
  "an AWS access key": "(?:AKIA|ASIA)([A-Z0-9]{16})(?![A-Za-z0-9])",
  "a GitHub token": String.raw`(?:gh[pousr]_|github_pat_)(\w{36,255})`,
  "a GitLab token": `glpat-(${URL_SAFE}{20,255})`,
  "a Slack token": String.raw`(?:xox[abeprs]-|xapp-\d-\w{9,12}-)(?:\d{8,14}-){1,3}(${BASE62}{20,80})`,
  "a Slack webhook": String.raw`hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/(${BASE62}{24})`,
  "an Anthropic key": String.raw`sk-ant-[a-z]{3,5}\d\d-(${URL_SAFE}{40,255})`,
  "an OpenAI key": `sk-(?:(?:proj|svcacct|admin)-|(?=${BASE62}{48}))(${URL_SAFE}{40,255})`,
  "an OpenRouter key": "sk-or-v1-([0-9a-f]{64})",
  "a Stripe key": `[sr]k_live_(${BASE62}{24,255})`,
  "a Google API key": `AIza(${URL_SAFE}{35})(?!${URL_SAFE})`,
  "an npm token": `npm_(${BASE62}{36})(?!${BASE62})`,
  "a PyPI token": `pypi-AgEIcHlwaS5vcmc(${URL_SAFE}{50,255})`,
  "a Hugging Face token": `hf_(${BASE62}{34})(?!${BASE62})`,
  "a SendGrid key": String.raw`SG\.${URL_SAFE}{22}\.(${URL_SAFE}{43})`,
  "a Notion token": `ntn_(${BASE62}{40,255})`,
  "a Sluice token": `sluice_(?=[a-z_-]{0,42}[A-Z])(${URL_SAFE}{43})(?!${URL_SAFE})`,
});
const ANY_KEY = new RegExp(FORMATS.map(([, source]) => source).join("|"), "g");

const STAND_IN = /example|placeholder|redacted|your[_-]|123456|abcdef|x{5}|0{6}/i;

/** What a person typed to show the format has words, runs or few distinct characters. A generated key has none. */
export const isPlaceholder = (key: string): boolean =>
  STAND_IN.test(key) || new Set(key).size < 8 || /^[a-z_-]+$|^[A-Z]+(?:_[A-Z]+)+$/.test(key);

export function keysIn(file: string, text: string): Finding[] {
  const lineAt = lineCounter(text);
  return text
    .matchAll(ANY_KEY)
    .flatMap((match): Finding[] => {
      const group = match.findIndex((key, at) => at > 0 && key !== undefined);
      const isInsideWord = /(?<!\\)[A-Za-z0-9]$/.test(text.slice(Math.max(0, match.index - 2), match.index));
      if (isInsideWord || isPlaceholder(match[group]!)) return [];
      const message = `This looks like ${FORMATS[group - 1]![0]}`;
      return [{ check: "secret", file, line: lineAt(match.index), message }];
    })
    .take(FINDINGS_PER_FILE)
    .toArray();
}

/** Every key is ASCII, so without the zeros it shows in any encoding, even where the byte order mark is missing or wrong. */
function asciiOf(bytes: Uint8Array): string {
  const ascii = new Uint8Array(bytes.length);
  let length = 0;
  for (const byte of bytes) if (byte > 0) ascii[length++] = byte < 0x80 ? byte : 0x20;
  return decode(ascii.subarray(0, length));
}

/** Where files hold a credential. A finding never quotes it. */
export const findKeys = (files: readonly SnapshotFile[]): Finding[] =>
  files.flatMap(({ path, bytes }) => {
    const keys = keysIn(path, decode(bytes));
    return keys.length === 0 && (isUtf16(bytes) || bytes.includes(0)) ? keysIn(path, asciiOf(bytes)) : keys;
  });

export const describeKeys = (keys: Finding[]): string =>
  `${keys
    .slice(0, FINDINGS_PER_FILE)
    .map(({ file, line, message }) => `${file}:${line}: ${message}.`)
    .join(" ")} Take it out and rotate it, or publish with --allow-secrets if it is no secret.`;
