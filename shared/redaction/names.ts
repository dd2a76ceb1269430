import type { Kind } from "./markers.ts";

/** What a name says of its value. With a doubtful one, such as `key`, only the value's look can tell. */
export type Meaning = "password" | "token" | "doubtful" | "harmless";

const STAGE = String.raw`(?:[_-]?(?:value|string|binary|data|base|b64|base64|prod(?:uction)?|staging|dev|test|ci|old|new|admin|primary|confirm(?:ation)?|wo|r[ow]|\d{1,2}))?$`;
const PASSWORD = new RegExp(
  `(?:pass(?:word|wd|phrase|code)|[\\w][_.-](?:pass|pwd?)|(?:db|pg|ssh|root|bind|store|key|admin|user|smtp|require)(?:pass|pwd?)|masterauth|secret|\\.dockerc(?:onfigjson|fg))${STAGE}`,
  "i",
);
const TOKEN = new RegExp(
  `(?:token|credentials?|(?:api|access|secret|private|auth|signing|encryption|license|master|client|account|app|session|service|subscription|preshared)[_. -]?keys?(?:_?id)?)${STAGE}`,
  "i",
);
const CURSOR =
  /^(?:(?:next|prev|previous|start|starting|new)[_-]?){0,2}(?:page[_-]?|sync[_-]?)?(?<=\w)token$|(?:continuation|pagination|paging|cursor|next[_-]?page|next[_-]?(?:forward|backward)|idempotency|cancell?ation)[_-]?(?:token|key)$|cursor$/i;
/** A switch, such as `isSecret` or `has_password`. */
const SWITCH = /^(?:is|has|use|with|needs|requires|allow|includes?)(?:[A-Z]|_[a-z])/;

const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1).replace(/^-+/, "");

export function meaningOf(name: string, lead = ""): Meaning {
  // A variable of the environment holds no cursor, whatever it is called.
  if (CURSOR.test(lastPart(name)) && /[a-z]/.test(name)) return "harmless";
  if (SWITCH.test(lastPart(name))) return "doubtful";
  if (PASSWORD.test(name)) return lead.endsWith("/etc/") ? "harmless" : "password";
  if (/^pwd$/i.test(name) && /; ?$/.test(lead)) return "password";
  return TOKEN.test(lead.slice(-12) + name) && !/expected $/i.test(lead) ? "token" : "doubtful";
}

/** Whether what comes after `lead` is a paging cursor, which an agent must hand back as it is. */
export function isCursor(lead: string): boolean {
  const name = /([\w-]+)\\*["']?[ \t]*[:=>][ \t]*\\*["']?$/.exec(lead.slice(-48))?.[1];
  return name !== undefined && meaningOf(name) === "harmless";
}

export function kindOf(name: string): Kind {
  if (/aws.?secret|secret.?access.?key/i.test(name)) return "aws-secret-key";
  if (/pass|pw|masterauth/i.test(name)) return "password";
  if (/secret|dockerc/i.test(name)) return "secret";
  return /token/i.test(name) ? "token" : "key";
}
