import { randomFrom } from "./random.ts";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const LETTERS = LOWER + LOWER.toUpperCase();
const DIGITS = "0123456789";

export const ALPHABETS = {
  symbols: `${LETTERS}${DIGITS}!@#$%&*()-_=+[]{}<>:?`,
  base64: `${LETTERS}${DIGITS}+/`,
  alphanumeric: LETTERS + DIGITS,
  hex: `${DIGITS}abcdef`,
  "lower case": `${LOWER}${DIGITS}!@#$%^&*(-_=+)`,
  printable: String.fromCharCode(...Array.from({ length: 94 }, (_, at) => 33 + at)),
};

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each puts a password in a form, escaped as that form needs. The first four are the common ones. */
export const FORMS = {
  "password: X": (x) => `password: ${x}`,
  "password = X": (x) => `password = ${x}`,
  "DB_PASSWORD=X": (x) => `DB_PASSWORD=${x}`,
  "postgres://app:X@db": (x) => `postgres://app:${x}@db`,
  "URL with a path": (x) => `DATABASE_URL=mysql://app:${x}@db.internal:3306/app?ssl=true`,
  "https URL": (x) => `https://deploy:${x}@git.example.com/team/app.git`,
  export: (x) => `export DB_PASSWORD=${shellQuoted(x)}`,
  "YAML, nested": (x) => `db:\n  user: app\n  password: ${x}\n  port: 5432`,
  "YAML, quoted": (x) => `password: '${x.replaceAll("'", "''")}'`,
  "YAML pair in a diff": (x) => `+  - name: DB_PASSWORD\n+    value: ${x}`,
  JSON: (x) => JSON.stringify({ user: "app", password: x, port: 5432 }),
  "JSON in JSON": (x) => JSON.stringify({ body: JSON.stringify({ password: x }) }),
  ".env in JSON": (x) => JSON.stringify({ text: `A=1\nDB_PASSWORD=${x}\nB=2` }),
  TOML: (x) => `[db]\npassword = ${JSON.stringify(x)}`,
  "ini, indented": (x) => `[db]\n\tpassword = ${x}\n`,
  properties: (x) => `spring.datasource.password=${x}`,
  log: (x) => `12:00:01 INFO [main] login user=app password=${x} attempt=2`,
  "--password=X": (x) => `migrate --password=${x} --yes`,
  "--password X": (x) => `migrate --password ${x} --yes`,
  "mysql -pX": (x) => `mysql -u app -p${shellQuoted(x)} app`,
  "curl -u": (x) => `curl -u admin:${x} localhost`,
  "docker login -p": (x) => `docker login -u app -p ${x} registry.example.com`,
  "connection string": (x) => `Server=db;User Id=app;Password=${x};Encrypt=true`,
  "query string": (x) => `jdbc:postgresql://db/app?user=app&password=${x}&ssl=true`,
  "user:X@tcp(…)": (x) => `app:${x}@tcp(db:3306)/app`,
  XML: (x) => `<password>${x}</password>`,
  ".netrc": (x) => `machine example.com\n  login app\n  password ${x}\n`,
  ".pgpass": (x) => `db.internal:5432:app:app:${x.replace(/[:\\]/g, "\\$&")}\n`,
};

/** Of `count` seeded passwords in a form, those that survive whole, and those of which six characters in a row do. */
export function leaks(redact, form, alphabet, length, count, seed = 1) {
  const random = randomFrom(seed);
  const [whole, part] = [[], []];
  for (let made = 0; made < count; made++) {
    const password = Array.from({ length }, () => alphabet[random(alphabet.length)]).join("");
    const text = form(password);
    const redacted = redact(text);
    if (redacted === text || redacted.includes(password)) whole.push(password);
    const survives = (_, at) => at + 6 <= length && redacted.includes(password.slice(at, at + 6));
    if (redacted === text || [...password].some(survives)) part.push(password);
  }
  return { whole, part };
}
