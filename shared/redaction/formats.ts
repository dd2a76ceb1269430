import type { Secret } from "./secret.ts";

/** `prefix` at the start of a word, which it also is after an escaped `\n`. The literal comes first for speed. */
const opening = (prefix: string): string => String.raw`${prefix}(?:(?<![\w-]${prefix})|(?<=\\[nrt]${prefix}))`;

const URL_SAFE = String.raw`[\w-]`;
const BASE62 = "[A-Za-z0-9]";
const PEM_LABEL = "[A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----";
const LINE_BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)`;
/** A line of a key that was cut off: base64 or a header, perhaps behind a diff's sign or a log's prefix. */
const PEM_LINE = String.raw`${LINE_BREAK}{1,2}(?:[^\n]{0,80}?[A-Za-z0-9+/=]{40,128}|[ \t]{0,32}(?:[A-Za-z0-9+/=]{1,128}(?![^\r\n\\"])|(?:Proc-Type|DEK-Info): [\w,-]{1,80}))`;

interface Format {
  kind: string;
  /** If it has a group, only the group is secret. */
  pattern: RegExp;
  confirm?(text: string): boolean;
}

const format = (kind: string, source: string, confirm?: Format["confirm"]): Format => ({
  kind,
  pattern: new RegExp(source, "gd"),
  confirm,
});

const hasDigit = (text: string): boolean => /\d/.test(text);
const hasBothCases = (text: string): boolean => /[a-z]/.test(text) && /[A-Z]/.test(text);
/** Tells a generated key from a name that happens to start like one, such as `sk-learn-pipeline-example`. */
const looksGenerated = (text: string): boolean =>
  /[A-Za-z0-9]{16}/.test(text) || (hasDigit(text) && hasBothCases(text));

const FORMATS = [
  format(
    "private-key",
    String.raw`-----BEGIN ${PEM_LABEL}(?:(?:(?!-----)[\s\S]){0,16384}-----END ${PEM_LABEL}|(?: [A-Za-z0-9+/=]{40,4096}){0,8}(?:${PEM_LINE}){0,200})`,
    // The first line alone, as in code that looks for it, holds nothing.
    (text) => /[A-Za-z0-9+/]{12}|\n./.test(text),
  ),
  format("aws-access-key", "(?:AKIA|ASIA|ABIA|ACCA)(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Z0-9])"),
  format("jwt", String.raw`${opening("eyJ")}${URL_SAFE}{8,4096}\.${URL_SAFE}{2,32768}\.${URL_SAFE}{0,4096}`),
  format("anthropic-key", `${opening("sk-ant-")}${URL_SAFE}{16,512}`, looksGenerated),
  format("openai-key", `${opening("sk-")}${URL_SAFE}{20,512}`, looksGenerated),
  format("stripe-key", `(?:[spr]k_live_|[sr]k_test_|whsec_)${BASE62}{16,512}`),
  format("github-token", String.raw`gh[pousr]_${BASE62}{20,255}|github_pat_\w{22,255}`),
  format("gitlab-token", String.raw`gl(?:pat|rt|dt|ptt|cbt|oas)-${URL_SAFE}{20,255}(?:\.\w\w\.\w{1,32})?`),
  format("slack-token", `(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,255}`),
  format("slack-token", String.raw`hooks\.slack\.com/services/([A-Za-z0-9/]{20,255})`),
  format("google-key", String.raw`(?:AIza|GOCSPX-|ya29\.)${URL_SAFE}{24,2048}`),
  format("npm-token", `npm_${BASE62}{30,255}`),
  format("sendgrid-key", String.raw`SG\.${URL_SAFE}{16,128}\.${URL_SAFE}{16,128}`),
  format("tavily-key", `tvly-${URL_SAFE}{16,255}`),
  format("brave-key", `${opening("BSA")}${URL_SAFE}{20,64}`, (text) => /[a-z]/.test(text) && !/^BSA_/.test(text)),
  format("firecrawl-key", `${opening("fc-")}${BASE62}{24,64}`),
  format("notion-token", `ntn_${BASE62}{30,255}|secret_${BASE62}{40,255}`),
  format("sluice-token", `sluice_${URL_SAFE}{43}(?!${URL_SAFE})`, hasBothCases),
  format(
    "bearer-token",
    String.raw`(?:[Bb]earer|BEARER)[ \t]{1,8}([\w.~+/-]{8,32768}={0,2})`,
    (text) => hasDigit(text) || (text.length >= 20 && !/^[A-Z_]+$/.test(text)),
  ),
  format("basic-auth", String.raw`[Aa]uthorization\\?["']?[:=] ?\[?\\?["']?(?:[Bb]asic|[Tt]oken) ([\w+/=-]{8,4096})`),
  format("cookie", String.raw`[Cc]ookie: ([\w.-]{1,64}=[^\r\n"'\\]{8,4096})`),
  format("huggingface-token", `${opening("hf_")}[A-Za-z0-9]{30,64}`, hasBothCases),
  format("password", String.raw`curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"'$<{][^\s"']{2,256})`),
  format("password", String.raw`mysql\w{0,8} (?:[^\n|]{0,200}? )?-p["']?([^\s"'$<{][^\s"']{2,256})`),
  format("password", String.raw`IDENTIFIED BY '([^'\n]{3,256})'`),
  format("url-password", "://([A-Za-z0-9]{24,256})@"),
  format("url-signature", String.raw`[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{16,1024})`),
  format(
    "url-password",
    String.raw`://[^ \t\r\n/:@"']{0,256}:([^ \t\r\n/"']{1,512})@(?=[\w[])`,
    (text) => !/^(?:\$[{A-Z(]|[{<*[]|%[s(])/.test(text),
  ),
];

/** Two long runs joined by a dot, found from the dot. A pair of hashes or of long names is not one. */
const DOTTED = /\.(?=[\w-]{40})(?<=(?<!\\)([\w-]{40,8192})\.)[\w-]{40,8192}/g;

/** Secrets that can be told by their own shape. Earlier formats name a match that later ones share. */
export function findByFormat(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { kind, pattern, confirm } of FORMATS) {
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices![1] ?? match.indices![0]!;
      if (confirm?.(text.slice(start, end)) ?? true) secrets.push({ start, end, kind });
    }
  }
  for (const { 0: after, 1: before = "", index } of text.matchAll(DOTTED)) {
    const whole = before + after;
    const isHashes = !/[g-zG-Z]/.test(whole);
    const isNames = !hasDigit(whole) && /[aeiou][^aeiou]/.test(whole) && /[a-z][A-Z_]/.test(whole);
    if (!isHashes && !isNames)
      secrets.push({ start: index - before.length, end: index + after.length, kind: "dotted-token" });
  }
  return secrets;
}
