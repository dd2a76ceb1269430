import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor, redact } from "./redact.ts";

// Put together here, so that no scanner takes this file for a leak.
const run = (length, alphabet = "Zq7xK2mP9vR4tW8n") => alphabet.repeat(length).slice(0, length);
const upper = (length) => run(length).toUpperCase();
const pem = (label) => `-----BEGIN ${label}-----\n${run(64)}\n${run(64)}\n${run(20)}==`;

const BY_SHAPE = [
  ["aws-access-key", `AKIA${upper(16)}`],
  ["jwt", `eyJ${run(20)}.eyJ${run(30)}.${run(43)}`],
  ["openai-key", `sk-${run(48)}`],
  ["openai-key", `sk-proj-${run(60)}_${run(20)}`],
  ["anthropic-key", `sk-ant-api03-${run(90)}`],
  ["stripe-key", `sk_live_${run(24)}`],
  ["github-token", `ghp_${run(36)}`],
  ["github-token", `github_pat_${run(22)}_${run(59)}`],
  ["gitlab-token", `glpat-${run(20)}`],
  ["slack-token", `xoxb-1234567890-${run(24)}`],
  ["google-key", `AIza${run(35)}`],
  ["npm-token", `npm_${run(36)}`],
  ["sendgrid-key", `SG.${run(22)}.${run(43)}`],
  ["tavily-key", `tvly-${run(32)}`],
  ["brave-key", `BSA${run(28)}`],
  ["firecrawl-key", `fc-${run(32, "0a1b2c3d")}`],
  ["notion-token", `ntn_${run(46)}`],
  ["notion-token", `secret_${run(43)}`],
  ["sluice-token", `sluice_${run(43)}`],
  ["dotted-token", `${run(44)}.${run(50)}`],
  ["private-key", `${pem("RSA PRIVATE KEY")}\n-----END RSA PRIVATE KEY-----`],
  ["private-key", pem("OPENSSH PRIVATE KEY")],
];

test.each(BY_SHAPE)("a %s is masked whole", (kind, secret) => {
  expect(redact(`found ${secret}\n(next line)`)).toBe(`found [REDACTED:${kind}]\n(next line)`);
  const json = (value) => JSON.stringify({ log: `start\n${value}` });
  expect(redact(json(secret))).toBe(json(`[REDACTED:${kind}]`));
});

test.each([
  [`AWS_SECRET_ACCESS_KEY=«${run(20)}/${run(19)}»`, "aws-secret-key"],
  [`aws_secret_access_key = «${run(40)}»`, "aws-secret-key"],
  [`Authorization: Bearer «${run(30)}»`, "bearer-token"],
  [`authorization: bearer «${run(30)}»`, "bearer-token"],
  ["Authorization: Basic «dXNlcjpodW50ZXIy»", "basic-auth"],
  ["postgres://app:«s3cr3t@x»@db.internal:5432/app", "url-password"],
  ["redis://:«hunter2»@cache", "url-password"],
  ["DB_PASSWORD=«hunter2»", "password"],
  ["export PGPASSWORD='«correct horse»'", "password"],
  ['{"password": "«hunter2»", "user": "app"}', "password"],
  ['{\\"client_secret\\":\\"«hunter2-x»\\"}', "secret"],
  ["  password: «swordfish»\r\n", "password"],
  ["Server=db;Pwd=«hunter2»;Trusted=no", "password"],
  ["<password>«hunter2»</password>", "password"],
  ["mysql --password «hunter2» app", "password"],
  ["GET /cb?access_token=«a1b2c3d4e5»&state=1", "token"],
  [`const apiKey = "«${run(24)}»";`, "key"],
  [`X-Api-Key: «${run(32, "0a1b2c3d")}»`, "key"],
  ["login user=app password=«supersecret», attempt=2", "password"],
  [`{"SessionToken": "«${run(900)}»"}`, "token"],
  [`passphrase="«${run(400, "many words ")}»"`, "password"],
  [`VAULT_TOKEN=«hvs.${run(30)}»`, "token"],
  ["DB_PASSWORD=«!Summer.Rain(x»", "password"],
  ["DB_PASSWORD=«abc'def» ./run", "password"],
  ["DB_PASSWORD_PRIMARY=«hunter2»", "password"],
  [`API_KEY_EU_WEST=«${run(20)}»`, "key"],
  ['const password: string = "«hunter2»";', "password"],
  ["SECRET_KEY = b'«hunter2-x»'", "secret"],
  ["- name: DB_PASSWORD\n  value: «hunter2»", "password"],
  ['{"name":"DB_PASSWORD","value":"«hunter2»"}', "password"],
  ['<property name="password" value="«hunter2»"/>', "password"],
  ["password: |\n  «hunter2»", "password"],
  ["password: «correct horse battery staple»\nuser: app", "password"],
  [`"SecretString": "«${run(20)}»"`, "secret"],
  [`"auth": "«${run(20)}==»"`, "key"],
  [`machine x login me password «${run(20)}»`, "password"],
  ["CREATE USER app WITH PASSWORD '«hunter2»';", "password"],
  ["curl -s -u admin:«hunter2» localhost", "password"],
  ["mysql -uroot -p«hunter2» app", "password"],
  [`Cookie: «session=${run(20)}»`, "cookie"],
  ["The password is «hunter2».", "password"],
  [`your API key is: «${run(20)}»`, "key"],
  ['\x1b[34m"password"\x1b[0m: \x1b[32m"«hunter2»"\x1b[0m', "password"],
  [`«ghp_\x1b[01;31m${run(8)}\x1b[m${run(28)}»`, "github-token"],
  ["\x1b]0;DB_PASSWORD=«hunter2»\x07$ ", "password"],
  ["see \x1b]8;;https://app:«hunter2»@example.com\x1b\\this\x1b]8;;\x1b\\", "url-password"],
])("%j loses only its secret", (marked, kind) => {
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«.*»/, `[REDACTED:${kind}]`));
});

test.each([
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "9fceb02d0ae598e95dc970b74767f19372d61af8..1a410efbd13591db07496601ebc7a059dd55cfe9",
  "9fceb02d0ae598e95dc970b74767f19372d61af8.1a410efbd13591db07496601ebc7a059dd55cfe9",
  "request 123e4567-e89b-12d3-a456-426614174000, idempotency key: 123e4567-e89b-12d3-a456-426614174000",
  "cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "const token = await getToken(user);",
  "const password = req.body.password;",
  "login({ user, password: hashed, token: session.token })",
  "interface Login { password: string; token?: string }",
  "if (password === confirmation) return;",
  "self.secret = secret",
  '"jsonwebtoken": "^9.0.2", credentials: "same-origin", "forgotPassword": "Forgot your password?"',
  "test_auth.py::test_password: FAILED",
  "failed to read secret: permission denied",
  "cat: /etc/passwd: Permission denied",
  "Unexpected token: 'identifier1'",
  "a.token=n,a.b=function(){return 1}",
  "CACHE_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8 IDEMPOTENCY_KEY=123e4567-e89b-12d3-a456-426614174000",
  "PASSWORD_FILE=/run/secrets/db TOKEN_URL=https://example.com/oauth2 API_KEY=os.environ['KEY']",
  "function sign(secret: string, apiKey: Uint8Array): string {",
  "const credential: StoredCredential | undefined = this.#credential;",
  "client_secret: this.#clientSecret,",
  "def connect(password=None, token=access_token):",
  ":param password: The password to log in with.",
  "arn:aws:secretsmanager:*:*:secret:billing-*",
  'if (line === "-----BEGIN PRIVATE KEY-----") return;',
  '<Row key={item.id} /> {"key": "Enter"}',
  `API_KEY=\${API_KEY} PASSWORD=$DB_PASS token: {{ secrets.TOKEN }}`,
  "max_tokens: 4096, prompt_tokens=1523",
  "SyntaxError: Unexpected token: identifier",
  "The password is incorrect. The token is expired.",
  "--- PASS: TestLogin (0.01s)",
  "PWD=/home/app",
  "pip install sk-learn-pipeline-example-package",
  "https://example.com:8443/a@b and git@example.com:org/repo",
  "Send it as a Bearer token.",
])("%j is left alone", (text) => {
  expect(redact(text)).toBe(text);
});

test("a stream cut anywhere gives what the whole text gives", () => {
  const filler = fc.nat(70_000).map((length) => run(length, "a line of words\n"));
  const secret = fc.constantFrom(...BY_SHAPE.map(([, text]) => text), "password: 'two words'");
  const property = fc.property(
    fc.array(fc.tuple(filler, secret)),
    fc.integer({ min: 999, max: 200_000 }),
    (parts, size) => {
      const text = parts.flat().join(" ");
      const redactor = new Redactor();
      let streamed = "";
      for (let at = 0; at < text.length; at += size) streamed += redactor.write(text.slice(at, at + size));
      expect(streamed + redactor.end() === redact(text)).toBe(true);
      expect(redactor.count).toBe(parts.length);
    },
  );
  return fc.assert(property, { numRuns: 40 });
});
