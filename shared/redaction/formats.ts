import { AT_WORD_START, BASE62, GITLAB_ROUTE, KEY_FORMATS, PEM_LABEL, PEM_REST, URL_SAFE } from "./key-formats.ts";
import { base64Start, isBasicCredential } from "./looks.ts";
import { isCursor } from "./names.ts";
import { ADDRESSES_AND_FILES, COMMANDS } from "./positions.ts";
import { rule } from "./rules.ts";
import { scannerFor } from "./scanner.ts";
import { leadOf, type Secret } from "./secret.ts";

const hasDigit = (text: string): boolean => /\d/.test(text);
const hasBothCases = (text: string): boolean => /[a-z]/.test(text) && /[A-Z]/.test(text);
/** Tells a generated key from a name that happens to start like one, such as `sk-learn-pipeline-example`. */
const looksGenerated = (text: string): boolean =>
  /[A-Za-z0-9]{16}/.test(text) || (hasDigit(text) && hasBothCases(text));

/** A wider net than the unmistakable formats: keys that are cut short, test keys, and prefixes that names have too. */
const FORMATS = [
  // The first line alone, as in code that looks for it, holds nothing.
  rule("private-key", "-----BEGIN ", PEM_LABEL + PEM_REST, (text) =>
    /[A-Za-z0-9+/]{40}|-(?:\r?\n|\\n| )[A-Za-z0-9+/=]{4,}(?:\r?\n|\\n| -|$)/.test(text),
  ),
  // The same in base64, as in a kubeconfig.
  rule("private-key", "LS0tLS1CRUdJTi", "[A-Za-z0-9+/]{32,32768}={0,2}", (text) =>
    /PRIVATE KEY/.test(base64Start(text)),
  ),
  // PuTTY's file.
  rule("private-key", "Private-Lines: ", String.raw`\d{1,3}\r?\n([A-Za-z0-9+/=\r\n]{1,16384}?)\r?\nPrivate-MAC`),
  rule("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{32,128}"),
  rule("aws-access-key", "AKIA|ASIA|ABIA|ACCA", "(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Z0-9])"),
  rule(
    "jwt",
    "eyJ",
    String.raw`${AT_WORD_START}${URL_SAFE}{8,4096}\.${URL_SAFE}{2,32768}\.${URL_SAFE}{0,4096}`,
    (_, lead) => !isCursor(lead),
  ),
  rule("anthropic-key", "sk-", `${AT_WORD_START}ant-${URL_SAFE}{16,512}`, looksGenerated),
  rule("openai-key", "sk-", `${AT_WORD_START}${URL_SAFE}{20,512}`, looksGenerated),
  rule("stripe-key", "sk_live_|pk_live_|rk_live_|sk_test_|rk_test_|whsec_", `${BASE62}{16,512}`),
  rule("github-token", "ghp_|gho_|ghu_|ghs_|ghr_", `${BASE62}{20,255}`),
  rule("github-token", "github_pat_", String.raw`\w{22,255}`),
  rule("gitlab-token", "glpat-|glrt-|gldt-|glptt-|glcbt-|gloas-", `${URL_SAFE}{20,255}${GITLAB_ROUTE}`),
  rule("slack-token", "xoxa-|xoxb-|xoxe-|xoxo-|xoxp-|xoxr-|xoxs-|xapp-", "[A-Za-z0-9-]{10,255}"),
  rule("slack-token", "hooks.slack.com/services/", "([A-Za-z0-9/]{20,255})"),
  // Discord's webhooks and Telegram's bots.
  rule("token", "/api/webhooks/", String.raw`\d{17,20}/(${URL_SAFE}{60,80})`),
  rule("token", ":AA", String.raw`(?<=\d{8}:AA)(${URL_SAFE}{33})(?!${URL_SAFE})`),
  rule("google-key", "AIza|GOCSPX-|ya29.", `${URL_SAFE}{24,2048}`),
  rule("npm-token", "npm_", `${BASE62}{30,255}`),
  rule("sendgrid-key", "SG.", String.raw`${URL_SAFE}{16,128}\.${URL_SAFE}{16,128}`),
  rule("tavily-key", "tvly-", `${URL_SAFE}{16,255}`),
  rule("brave-key", "BSA", `${AT_WORD_START}(?<![+/]BSA)(?!_)${URL_SAFE}{20,64}`, hasBothCases),
  rule("firecrawl-key", "fc-", `${AT_WORD_START}${BASE62}{24,64}`),
  rule("notion-token", "ntn_", `${BASE62}{30,255}`),
  rule("notion-token", "secret_", `${BASE62}{40,255}`),
  rule("sluice-token", "sluice_", `${URL_SAFE}{43}(?!${URL_SAFE})`, hasBothCases),
  rule("huggingface-token", "hf_", `${AT_WORD_START}${BASE62}{30,64}`, hasBothCases),
  rule(
    "bearer-token",
    "Bearer|bearer|BEARER",
    String.raw`[ \t]{1,8}([\w.~+/-]{8,32768}={0,2})`,
    (text) => hasDigit(text) || (text.length >= 20 && !/^[A-Z_]+$/.test(text)),
  ),
  rule(
    "basic-auth",
    "Authorization|authorization",
    String.raw`\\?["']?[:=] ?\[?\\?["']?(?:[Bb]asic|[Tt]oken|ApiKey|SSWS) ([\w+/=-]{8,4096})`,
  ),
  rule("basic-auth", "Basic ", "([A-Za-z0-9+/]{8,4096}={0,2})", isBasicCredential),
  rule("cookie", "Cookie|cookie", String.raw`(?:: |": ?\[?")([\w.-]{1,64}=(?!\.{3}|\$\{|<)[^\r\n"'\\]{8,4096})`),
  // The hashes of `/etc/shadow` and `.htpasswd`, which can be cracked.
  rule("password", "$2a$|$2b$|$2y$|$1$|$5$|$6$|$y$|$apr1$|$argon2", String.raw`[\w./$=,+]{0,80}[A-Za-z0-9./+]{22,128}`),
];

/** Two long runs joined by a dot, found from the dot. A pair of hashes or of long names is not one. */
const DOTTED = /\.(?=[\w-]{40})(?<=(?<!\\)([\w-]{40,8192})\.)[\w-]{40,8192}/g;

function findDotted(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: after, 1: before = "", index } of text.matchAll(DOTTED)) {
    const whole = before + after;
    const start = index - before.length;
    const isHashes = !/[g-zG-Z]/.test(whole);
    const isNames = !hasDigit(whole) && /[aeiou][^aeiou]/.test(whole) && /[a-z][A-Z_]/.test(whole);
    if (!isHashes && !isNames && !isCursor(leadOf(text, start)))
      secrets.push({ start, end: index + after.length, kind: "dotted-token" });
  }
  return secrets;
}

const findByRule = scannerFor<Secret>([...KEY_FORMATS, ...FORMATS, ...ADDRESSES_AND_FILES, ...COMMANDS]);

/** Secrets that are told by their own shape or by where they stand. Earlier rules name a match that later ones share. */
export const findByFormat = (text: string): Secret[] => findByRule(text).concat(findDotted(text));
