import { secretsAt } from "./assignments.ts";
import { leadOf, type Secret } from "./secret.ts";

/** Found from its second letter, so that one literal serves `value`, `Value` and `ParameterValue`. */
const VALUE_FIELD =
  /(?:alue(?<=[Vv]alue)|default(?= +=))(?:\\?["']?[ \t]{0,64}[:=]|(?<=--value) |(?<=<[Vv]alue)>)[ \t]{0,64}/g;
/** A field that names the value beside it, or the key of an object or block that holds the value. */
const NAME_FIELD =
  /(?:\b(?:[Nn]ame|[Kk]ey)|ParameterKey|OptionName)\\?["']?[ \t]{0,64}[:=> ][ \t]{0,64}\\?["']?([\w./:-]{1,120})|"([\w.-]{1,120})":? ?\{/g;
/** The end of one object or list item and the start of another. */
const BOUNDARY = /\}|\/>|[ \n+]- \w+:|\n\r?\n/;
const TELLING = /pass|pw|secret|token|key|credential|auth|SecureString/i;
const REACH = 400;

/** The nearest name before the value in its object, or else the first after it. */
function nameBeside(text: string, start: number, end: number): string {
  const before = text.slice(Math.max(0, start - REACH), start);
  const last = [...before.matchAll(NAME_FIELD)].at(-1);
  if (last) {
    const between = before.slice(last.index + last[0].length);
    const opensItem = /[ \n+]- \w$/.test(between) && text.startsWith("alue:", start);
    if (!BOUNDARY.test(between) && !opensItem)
      return between.includes("SecureString") ? "secret" : (last[1] ?? last[2]!);
  }
  const [after = ""] = text.slice(end, end + REACH).split(BOUNDARY, 1);
  const isFirstField = /(?:[{-]\s*["']?|SecureString.*\s*"?)\w$/.test(before.slice(-80));
  return (isFirstField && after.matchAll(NAME_FIELD).next().value?.[1]) || "";
}

/** Values whose name is in another field: `name: DB_PASSWORD` with `value: …`, as in Kubernetes, SSM and XML. */
export function findInPairs(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: field, index } of text.matchAll(VALUE_FIELD)) {
    if (index < (secrets.at(-1)?.end ?? 0)) continue;
    const at = index + field.length;
    if (!TELLING.test(text.slice(Math.max(0, index - REACH), at + REACH))) continue;
    const name = nameBeside(text, index, at).replace(/.*[/:]/, "");
    if (!TELLING.test(name)) continue;
    const lead = leadOf(text, index).replace(/\w*$/, "");
    secrets.push(...secretsAt(text, at, { lead, name, link: ": " }));
  }
  return secrets;
}
