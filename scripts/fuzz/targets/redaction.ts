import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Redactor, redact, redactKeys } from "../../../shared/redaction/redact.ts";

export const tokens = [
  ..."password PASSWORD token api_key secret auth pwd value --password Bearer Authorization: Cookie:".split(" "),
  ..."eyJ sk- ghp_ AKIA SG. :// @ -u -p a A 1 a1B2c3D4 . - _ / + = : ; , & ? < > ( [ { $ | \" ' ` \\ \\n".split(" "),
  ...["curl ", "mysql ", " is ", ": ", ": |\n", " = ", " ", "\t", "\n", "\r\n", "😀"],
  ...["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "\nProc-Type: 4", `\n${"Ab1+".repeat(16)}`],
  ...["name: ", "value: ", "kind: Secret\n", "data:\n", " -> ", "machine a login b ", ":5432:", "@tcp(", '":', "\\u00"],
  ...["\x1b[31m", "\x1b[", "\x1b]", "\x07"],
];

const SECRET = "Zq7xK2mP9vR4tW8n".repeat(2);
const FORMS = [
  `ghp_${SECRET}`,
  `sk-${SECRET}`,
  `eyJ${SECRET}.${SECRET}.${SECRET}`,
  `Authorization: Bearer ${SECRET}`,
  `https://app:${SECRET}@example.com`,
  `DB_PASSWORD=${SECRET}`,
  `password: ${SECRET}`,
  `{"api_key": "${SECRET}"}`,
  `-----BEGIN PRIVATE KEY----- ${SECRET}${SECRET} -----END PRIVATE KEY-----`,
];
/** Plain, in colour, and as a terminal's title. */
const DRESSES = ["%", "\x1b[1m%\x1b[0m", "\x1b]0;%\x07"];

export const extra = fc.record({
  planted: fc
    .tuple(fc.constantFrom(...DRESSES), fc.constantFrom(...FORMS))
    .map(([dress, form]) => dress.replace("%", form)),
  percent: fc.nat(100),
  pieceChars: fc.integer({ min: 1, max: 200_000 }),
});

export function check(noise, { planted, percent, pieceChars }) {
  const cut = Math.floor((noise.length * percent) / 100);
  const text = `${noise.slice(0, cut)}\n${planted}\n${noise.slice(cut)}`;
  const redactor = new Redactor();
  let streamed = "";
  for (let at = 0; at < text.length; at += pieceChars) streamed += redactor.write(text.slice(at, at + pieceChars));
  streamed += redactor.end();
  assert(!streamed.includes(SECRET), "The secret survived");
  assert(streamed === redact(text), "The stream differs from the whole");
  assert(redactor.count > 0);

  const json = JSON.stringify({ password: percent * 9973, noise, nested: JSON.stringify([planted, noise]) });
  for (const mask of [redact, redactKeys]) JSON.parse(mask(json));
}
