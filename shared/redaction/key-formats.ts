import type { Kind } from "./markers.ts";
import { isCursor } from "./names.ts";
import { type Pattern, scannerFor } from "./scanner.ts";
import { leadOf, type Secret } from "./secret.ts";

export const BASE62 = "[A-Za-z0-9]";
export const URL_SAFE = String.raw`[\w-]`;
const BASE64 = "[A-Za-z0-9+/=]";
/** After a literal of three characters: it starts a word, which it also does after an escape such as `\n` or `%3D`. */
export const AT_WORD_START = String.raw`(?:(?<![\w-]...)|(?<=(?:\\[nrt]|%[0-9A-F]{2})...))`;
export const GITLAB_ROUTE = String.raw`(?:\.\w\w\.\w{1,32})?`;

export const PEM_LABEL = "[A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----";
const LINE_BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)`;
/** A line of a key that was cut off: base64 or a header, perhaps behind a diff's sign or a log's prefix. */
const PEM_LINE = String.raw`${LINE_BREAK}{1,2}(?:[^\n]{0,80}?${BASE64}{40,128}|[ \t]{0,32}(?:${BASE64}{1,128}(?![^\r\n\\"])|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\"]{1,80}))`;
export const PEM_REST = String.raw`(?:(?:(?!-----(?:BEGIN|END))[\s\S]){0,16384}-----END ${PEM_LABEL}|(?:\s{0,32}${BASE64}{40,4096}){0,200}(?:${PEM_LINE}){0,200})`;
/** Between a key's first line and its base64: headers, the quotes of source code, or the prefix of `grep -n`. */
const PEM_GAP = String.raw`(?:[\s"'\x60+,;#*>-]|\\{1,4}[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n]{1,80}[\r\n]|(?<=\n {0,8})(?:[\w./-]{1,120}[:-])?\d{1,7}[:\t|-]){1,160}?`;

const STAND_IN = /example|placeholder|redacted|your[_-]|123456|abcdef|x{5}|0{6}/i;

/** What a person typed to show the format has words, runs or few distinct characters. A generated key has none. */
export const isStandIn = (key: string): boolean =>
  STAND_IN.test(key) || new Set(key).size < 8 || /^[a-z_-]+$|^[A-Z]+(?:_[A-Z]+)+$/.test(key);

/** A letter or digit, unless it ends an escape such as `\n` or `%3D`. */
const ENDS_IN_WORD = /(?<!\\|%[0-9A-F])[A-Za-z0-9]$/;

interface Key extends Secret {
  /** What a publish calls it. A key without a name is redacted, but stops no publish. */
  name?: string;
}

/** The one group of `rest` is the generated part. */
const format = (kind: Kind, starts: string, rest: string, name?: string): Pattern<Key> => ({
  starts,
  rest,
  read({ 0: key, 1: generated = "", index: start, input }) {
    const lead = leadOf(input, start);
    const isInsideWord = kind !== "private-key" && ENDS_IN_WORD.test(lead.slice(-3));
    if (isInsideWord || isStandIn(generated) || (kind === "jwt" && isCursor(lead))) return undefined;
    return { start, end: start + key.length, kind, name };
  },
});

/** Formats that nothing but a real credential has. */
export const KEY_FORMATS = [
  format("private-key", "-----BEGIN ", `${PEM_LABEL}(?=${PEM_GAP}([A-Za-z0-9+/]{60}))${PEM_REST}`, "a private key"),
  format("age-key", "AGE-SECRET-KEY-1|AGE-SECRET-KEY-PQ-1", "([A-Z0-9]{58,128})", "an age key"),
  format("aws-access-key", "AKIA|ASIA", `([A-Z0-9]{16})(?!${BASE62})`, "an AWS access key"),
  format("github-token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", String.raw`(\w{36,255})`, "a GitHub token"),
  format("gitlab-token", "glpat-|glrt-|gldt-|glptt-", `(${URL_SAFE}{20,255})${GITLAB_ROUTE}`, "a GitLab token"),
  format("slack-token", "xox", String.raw`[abeprs]-(?:\d{8,14}-){1,3}(${BASE62}{20,80})`, "a Slack token"),
  format("slack-token", "xapp-", String.raw`\d-\w{9,12}-(?:\d{8,14}-){1,3}(${BASE62}{20,80})`, "a Slack token"),
  format(
    "slack-token",
    "hooks.slack.com/services/",
    String.raw`T\w{8,12}/B\w{8,12}/(${BASE62}{24})`,
    "a Slack webhook",
  ),
  format("anthropic-key", "sk-ant-", String.raw`[a-z]{3,5}\d\d-(${URL_SAFE}{40,255})`, "an Anthropic key"),
  format("openai-key", "sk-", `(?:(?:proj|svcacct|admin)-|(?=${BASE62}{48}))(${URL_SAFE}{40,255})`, "an OpenAI key"),
  format("openrouter-key", "sk-or-v1-", "([0-9a-f]{64})", "an OpenRouter key"),
  format("stripe-key", "sk_live_|rk_live_", `(${BASE62}{24,255})`, "a Stripe key"),
  format("google-key", "AIza", `(${URL_SAFE}{35})(?!${URL_SAFE})`, "a Google API key"),
  format("npm-token", "npm_", `(${BASE62}{36})(?!${BASE62})`, "an npm token"),
  format("pypi-token", "pypi-AgEIcHlwaS5vcmc", `(${URL_SAFE}{50,1024})`, "a PyPI token"),
  format("huggingface-token", "hf_", `(${BASE62}{34})(?!${BASE62})`, "a Hugging Face token"),
  format("sendgrid-key", "SG.", String.raw`${URL_SAFE}{22}\.(${URL_SAFE}{43})`, "a SendGrid key"),
  format("notion-token", "ntn_", `(${BASE62}{40,255})`, "a Notion token"),
  format("sluice-token", "sluice_", `(?=[a-z_-]{0,42}[A-Z])(${URL_SAFE}{43})(?!${URL_SAFE})`, "a Sluice token"),
  // The examples in manuals have the subject "1234567890".
  format(
    "jwt",
    "eyJ",
    String.raw`${AT_WORD_START}${URL_SAFE}{8,4096}\.(?!eyJzdWIiOiIxMjM0NTY3ODkw)eyJ${URL_SAFE}{2,32768}\.(${URL_SAFE}{32,4096})`,
  ),
  format("google-key", "GOCSPX-", `(${URL_SAFE}{28,64})`),
  format("google-key", "ya29.c.|ya29.", `(${URL_SAFE}{60,2048})`),
  format("stripe-key", "whsec_", `(${BASE62}{32,255})`),
  format("tavily-key", "tvly-dev-|tvly-prod-|tvly-", `(${BASE62}{32,255})`),
  // DigitalOcean, Shopify, Databricks and RubyGems.
  format("token", "dop_v1_|doo_v1_|dor_v1_|shpat_|shpca_|shppa_|shpss_|dapi|rubygems_", "([0-9a-f]{32,64})"),
  // Vault, Docker Hub, Doppler, Groq, xAI, Linear, Atlassian and Grafana.
  format(
    "token",
    "hvs.|hvb.|dckr_pat_|dp.pt.|gsk_|xai-|lin_api_|ATATT3|glsa_",
    String.raw`(?=${URL_SAFE}{0,32}\d)(?=${URL_SAFE}{0,32}[A-Z][a-z])(${URL_SAFE}{24,1024})(?:=[0-9A-F]{8})?`,
  ),
];

const scan = scannerFor(KEY_FORMATS);

/** The keys in a text that can be nothing else, in order. */
export const findUnmistakableKeys = (text: string): Key[] => scan(text).sort((a, b) => a.start - b.start);
