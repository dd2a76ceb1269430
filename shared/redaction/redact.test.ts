import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ALPHABETS, FORMS, leaks } from "../../scripts/bench/passwords.ts";
import { BLOCK_CHARS, markersIn, Redactor, redact, redactKeys } from "./redact.ts";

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
  ["age-key", `AGE-SECRET-KEY-1${upper(58)}`],
  ["private-key", btoa(pem("EC PRIVATE KEY"))],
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
  ["password: «aB3(x<9[Qz»", "password"],
  ["DB_PASSWORD=«=>aB3x9Qz)»", "password"],
  ["postgres://app:«aB3/x9+Qz»@db/app?owner=me@example.com", "url-password"],
  ["postgres://me@server:«hunter2»@db", "url-password"],
  [`https://«${run(32)}»:x-oauth-basic@example.com`, "url-password"],
  ["app:«hunter2»@tcp(db:3306)/app", "url-password"],
  ["+  - name: DB_PASSWORD\n+    value: «hunter2»\n+  - name: DB_HOST\n+    value: db.internal", "password"],
  ["   - name: DB_PASSWORD\n-    value: «hunter2»\n+    value: «hunter3»", "password"],
  ['k8s/app.yaml:12:  - name: DB_PASSWORD\nk8s/app.yaml-13-    value: "«hunter2»"', "password"],
  ["12:  - name: DB_PASSWORD\n13-    value: «hunter2»\n14-  - name: MODE\n15-    value: fast", "password"],
  ["- value: «hunter2»\n  name: DB_PASSWORD\n- value: fast\n  name: MODE", "password"],
  ["+password: |\n+  «hunter2»", "password"],
  [`  + password${" ".repeat(60)}= "«hunter2»"`, "password"],
  ['  ~ password = "«hunter2»" -> "«hunter3»"', "password"],
  ['  ~ password = (sensitive value) -> "«hunter3»"', "password"],
  ['  ~ password = null -> "«hunter3»"', "password"],
  ['+ name  = "DB_PASSWORD"\n~ value = "«hunter2»" -> "«hunter3»"', "password"],
  ['variable "db_password" {\n  type = string\n  default = "«hunter2»"\n}', "password"],
  ['{"db_password": {"sensitive": true, "value": "«hunter2»"}, "host": {"value": "db.internal"}}', "password"],
  ['{\n "Name": "/prod/db/password",\n "Type": "String",\n "Value": "«hunter2»"\n}', "password"],
  ['{"Name": "/prod/db", "Type": "SecureString", "Value": "«hunter2»"}', "secret"],
  ['{"ParameterKey": "DbPassword", "ParameterValue": "«hunter2»"}', "password"],
  ["PARAMETER\t/prod/db\tSecureString\t«hunter2»\t1", "secret"],
  ["aws ssm put-parameter --name /prod/db/password --value «hunter2»", "password"],
  ['"SecretString": "«hunter2»",', "secret"],
  ['"SecretString": "«{\\"user\\":\\"app\\",\\"dsn\\":\\"hunter2\\"}»",', "secret"],
  [`  .dockerconfigjson: «${btoa('{"auths":{"r":{"auth":"x"}}}')}»`, "secret"],
  [`{"auths": {"r": {"auth": "«${btoa("app:hunter2")}»"}}}`, "key"],
  [`//r.example.com/:_authToken=«${run(12)}»`, "token"],
  [`_auth=«${btoa("app:hunter2")}»`, "key"],
  [
    "apiVersion: v1\ndata:\n  dsn: «aHVudGVyMg==»\n  ca: |\n    «aHVudGVy»\nkind: Secret\nmetadata:\n  name: db",
    "secret",
  ],
  ["+kind: Secret\n+stringData:\n+  dsn: '«hunter2»'\n+---\n+kind: ConfigMap\n+data:\n+  mode: fast", "secret"],
  ['{"apiVersion":"v1","data":{"dsn":"«aHVudGVyMg==»"},"kind":"Secret","metadata":{"name":"db"}}', "secret"],
  ["machine example.com login app password «swordfish»", "password"],
  ["machine example.com\n  login app\n  password «swordfish»\n", "password"],
  ["db.internal:5432:app:app:«swordfish»\n*:*:*:app:«hunter2»", "password"],
  ["docker login -u app \\\n  -p «swordfish» r.example.com", "password"],
  ["echo '«swordfish»' | docker login -u app --password-stdin", "password"],
  ["sshpass -p «swordfish» ssh -p 2222 host", "password"],
  ["redis-cli -h cache -a «swordfish» ping", "password"],
  ["sqlcmd -S db -U sa -P '«sword fish»'", "password"],
  ["keytool -list -storepass «swordfish»", "password"],
  ["jdbc:oracle:thin:app/«swordfish»@db:1521", "password"],
  ["    [password] => «hunter2»", "password"],
  [`- name: STRIPE_KEY\n  value: «${run(24)}»`, "key"],
  ['password: "«Correct horse battery staple»"', "password"],
  ['postgres://app:«"aB3x9Qz»@db', "url-password"],
  ["requirepass «swordfish»", "password"],
  ["pass: «hunter2x9»", "password"],
  [`aws configure set aws_secret_access_key «${run(40, "qWzXkJ")}»`, "aws-secret-key"],
  [`AccountName=app;AccountKey=«${run(86)}==»;EndpointSuffix=core.windows.net`, "key"],
  [`Endpoint=sb://bus/;SharedAccessKeyName=Root;SharedAccessKey=«${run(43)}=»`, "key"],
  ['<add key="DbPassword" value="«hunter2»" />', "password"],
  ['password = """«hunter2»"""', "password"],
  ['const pw = process.env.DB_PASSWORD || "«hunter2»";', "password"],
  ['{"password": "«correct horse battery staple»"}', "password"],
  ['{"text":"A=1\\nDB_PASSWORD=«hunter2»\\nB=2"}', "password"],
  ['12:00 INFO {"url":"postgres:\\/\\/app:«hunter2»@db"}', "url-password"],
  ['{"out":"\\u001b[34mpassword\\u001b[0m: «hunter2»"}', "password"],
])("%j loses only its secret", (marked, kind) => {
  const redacted = marked.replace(/«.*?»/g, `[REDACTED:${kind}]`);
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(redacted);
  expect(redact(redacted)).toBe(redacted);
  expect(new Set(markersIn(redacted))).toEqual(new Set([`[REDACTED:${kind}]`]));
});

test.each(Object.keys(FORMS))("under 0.5%% of random passwords leak from %s, whole or in part", (form) => {
  expect(leaks(redact, FORMS[form], ALPHABETS.symbols, 16, 600).part.length).toBeLessThan(3);
  expect(leaks(redact, FORMS[form], ALPHABETS.base64, 32, 600).part.length).toBeLessThan(3);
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
  "FAIL test_refresh_token: AssertionError: expected 1",
  "rejects an expired token: java.lang.IllegalStateException: closed",
  "The password is incorrect. The token is expired.",
  "--- PASS: TestLogin (0.01s)",
  "PWD=/home/app",
  "pip install sk-learn-pipeline-example-package",
  "https://example.com:8443/a@b and git@example.com:org/repo",
  "Send it as a Bearer token.",
  '"forgotPassword": "Passwort vergessen?", "password": "Mot de passe", "newPassword": "新しいパスワード"',
  '{"password": "Contraseña", "confirmPassword": "Confirmer", "token": "Jeton"}',
  'AccessToken = "access_token"',
  'PROXY_SHARED_SECRET: "MF-Proxy-Shared-Secret",',
  "var secret: String?",
  "    password: Optional[str] = None",
  "    password: SecretStr",
  "(env.NOTION_API_TOKEN || env.NOTION_TOKEN)?.trim()",
  'isSecret ? "password" : "default"',
  'case "secret": return "Secret Change";',
  "const token = props[i2];",
  "    password: proxy.password",
  "words.filter(token => /[a-z]/.test(token))",
  "if(a){b()};this.n=1,e.errorToken=B&&y6(B)?B:void 0",
  '{"hasPassword":true,"password":null,"secret":{"a":1},"token":[]}',
  `{"next_page_token": "${run(40)}", "nextPageToken": "${run(40)}", "NextToken": "${run(44)}.${run(44)}"}`,
  `GET /items?pageToken=${run(40)}&continuation-token=eyJ${run(20)}.eyJ${run(30)}.${run(43)}`,
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: MODE\n  value: fast",
  "data:\n  mode: fast\nkind: ConfigMap\n---\nkind: Secret\ndata:\n  dsn: {{ .Values.dsn }}",
  "http://localhost:5173/@vite/client file://C:/Users/me/@scope/x.js",
  `postgres://app:\${DB_PASSWORD}@db redis://:<password>@cache`,
  "docker run -p 8080:80 app; mysql -u app -p app; docker login -p $TOKEN",
  "src/db.ts:5432:case:other:thing",
  "The node is identified by the id, or identified by `name`.",
])("%j is left alone", (text) => {
  expect(redact(text)).toBe(text);
});

function streamed(text, sizes, redactor = new Redactor()) {
  let redacted = "";
  for (let at = 0, turn = 0; at < text.length; at += sizes[turn++ % sizes.length])
    redacted += redactor.write(text.slice(at, at + sizes[turn % sizes.length]));
  return redacted + redactor.end();
}

test("a secret that lies across two blocks is masked once, however the stream is cut", () => {
  const secret = fc.constantFrom(...BY_SHAPE.map(([, text]) => text), "- name: DB_PASSWORD\n  value: 'two words'");
  const sizes = fc.array(fc.integer({ min: 1, max: 700_000 }), { minLength: 1 });
  const property = fc.property(secret, fc.nat(100), sizes, (text, percent, pieces) => {
    const before = `${run(BLOCK_CHARS - Math.floor((text.length * percent) / 100) - 1, "a line of words\n")}\n`;
    const after = `\n${run(100_000, "(more words)\n")}`;
    const redactor = new Redactor();
    expect(streamed(before + text + after, pieces, redactor) === before + redact(text) + after).toBe(true);
    expect(redactor.count).toBe(1);
  });
  return fc.assert(property, { numRuns: 25, seed: 1 });
});

test("a number in JSON becomes a string, at any depth", () => {
  const nested = (password) => JSON.stringify({ password, body: JSON.stringify({ password, port: 5432 }) });
  expect(redact(nested(482913))).toBe(nested("[REDACTED:password]"));
});

const NAMES = ["password", "api_key", "SecretString", "name", "value", "kind", "data", "url", "--password"];
const PARTS = [
  ..."password DB_PASSWORD token Secret hunter2 482913 = : @ / \\ \" ' , { } [ ] é 😀 -> <password>".split(" "),
  ...[": ", " ", "\n", "\t", "\x1b[1m", "postgres://app:", "@db", "curl -u a:", "mysql -p", "Bearer ", "Cookie: a="],
  ...[pem("PRIVATE KEY"), "-----END PRIVATE KEY-----", `ghp_${run(36)}`],
];
const words = fc.array(fc.constantFrom(...PARTS), { maxLength: 8 }).map((parts) => parts.join(""));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(words, fc.integer(), fc.double({ noNaN: true }), fc.constantFrom(true, null, "DB_PASSWORD", "Secret")),
    fc.array(tie("json"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(fc.constantFrom(...NAMES), words), tie("json"), { maxKeys: 4 }),
    tie("json").map((inner) => JSON.stringify(inner)),
  ),
}));

test.each([redact, redactKeys])("JSON and JSON Lines stay valid", (mask) => {
  const property = fc.property(fc.array(json, { maxLength: 3 }), fc.nat(2), (values, indent) => {
    expect(JSON.parse(mask(JSON.stringify(values, null, indent)))).toHaveLength(values.length);
    const lines = mask(values.map((value) => `${JSON.stringify(value)}\n`).join("")).split("\n");
    expect(lines.slice(0, -1).map((line) => JSON.parse(line))).toHaveLength(values.length);
  });
  return fc.assert(property, { numRuns: 800, seed: 1 });
});

test.each([redact, redactKeys])("redacting twice changes nothing more", (mask) => {
  const text = fc.oneof(
    words,
    json.map((value) => JSON.stringify(value)),
  );
  const property = fc.property(text, (each) => {
    expect(mask(mask(each))).toBe(mask(each));
  });
  return fc.assert(property, { numRuns: 800, seed: 1 });
});

test("one line of JSON that is longer than a block stays valid", () => {
  for (let shift = 0; shift < 80; shift += 13) {
    const rows = (password) => Array(9000).fill({ ok: true, password, log: `a "b"\nDB_PASSWORD=${password}\n\u0001` });
    const page = (password) => JSON.stringify([" ".repeat(shift), rows(password)]);
    expect(redact(page(482913)) === page("[REDACTED:password]")).toBe(true);
  }
});

test("only our own markers are recognised", () => {
  expect(markersIn("[REDACTED] [REDACTED:email] [REDACTED:<class>] [redacted:key] [REDACTED:jwt]")).toEqual([
    "[REDACTED:jwt]",
  ]);
});

test.each([
  ["aws-access-key", `AKIA${upper(16)}`],
  ["github-token", `ghp_${run(36)}`],
  ["github-token", `ghp_\x1b[01;31m${run(8)}\x1b[m${run(28)}`],
  ["openrouter-key", `sk-or-v1-${run(64, "0a1b2c3d")}`],
  ["pypi-token", `pypi-AgEIcHlwaS5vcmc${run(150)}`],
  ["age-key", `AGE-SECRET-KEY-1${upper(58)}`],
  ["jwt", `eyJ${run(20)}.eyJ${run(30)}.${run(43)}`],
  ["token", `hvs.${run(90)}`],
  ["private-key", `${pem("RSA PRIVATE KEY")}\n-----END RSA PRIVATE KEY-----`],
  ["private-key", `${pem("PRIVATE KEY")}\n-----END PRIVATE KEY-----`.replaceAll("\n", "\n-")],
  ["private-key", `${pem("PRIVATE KEY")}\n-----END PRIVATE KEY-----`.replaceAll("\n", "\nkeys/a.pem:2:")],
  ["private-key", pem("OPENSSH PRIVATE KEY")],
])("keys alone: a %s is masked, and a password beside it is not", (kind, key) => {
  const text = (value) => `password: hunter2\nfound ${value}\n(next line)`;
  expect(redactKeys(text(key))).toBe(text(`[REDACTED:${kind}]`));
  expect(redactKeys(JSON.stringify([text(key)]))).toBe(JSON.stringify([text(`[REDACTED:${kind}]`)]));
  expect(streamed(text(key), [3], new Redactor({ keysOnly: true }))).toBe(text(`[REDACTED:${kind}]`));
});

test.each([
  "AKIAIOSFODNN7EXAMPLE",
  `ghp_${"x".repeat(36)}`,
  "sk-ant-api03-your-key-goes-here-your-key-goes-here-and-here",
  `sk_test_${run(24)} pk_live_${run(24)}`,
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
  `const [head, hash, tail] = ["-----BEGIN PRIVATE KEY-----", sha("${run(64)}"), "-----END PRIVATE KEY-----"];`,
  `eyJ${run(20)}.${btoa('{"sub":"1234567890"}').slice(0, -1)}.${run(43)}`,
  `Authorization: Bearer ${run(30)} postgres://app:hunter2@db ${run(44)}.${run(50)}`,
  `${run(20)}AKIA${upper(16)}`,
])("keys alone: %j is left alone", (text) => {
  expect(redactKeys(text)).toBe(text);
});
