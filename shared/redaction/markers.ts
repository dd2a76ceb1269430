const KINDS = [
  "age-key",
  "anthropic-key",
  "aws-access-key",
  "aws-secret-key",
  "basic-auth",
  "bearer-token",
  "brave-key",
  "cookie",
  "dotted-token",
  "firecrawl-key",
  "github-token",
  "gitlab-token",
  "google-key",
  "huggingface-token",
  "jwt",
  "key",
  "notion-token",
  "npm-token",
  "openai-key",
  "openrouter-key",
  "password",
  "private-key",
  "pypi-token",
  "secret",
  "sendgrid-key",
  "slack-token",
  "sluice-token",
  "stripe-key",
  "tavily-key",
  "token",
  "url-password",
  "url-signature",
] as const;

export type Kind = (typeof KINDS)[number];

export const markerFor = (kind: Kind): string => `[REDACTED:${kind}]`;

export const MARKER = new RegExp(String.raw`\[REDACTED:(?:${KINDS.join("|")})\]`, "g");
