import { redactKeys } from "../../../shared/redaction/redact.ts";
import { readable } from "./readable.ts";

const textWithoutKeys = (text: string): string => redactKeys(readable(text));

/** Redacts every text in a value. It gives the value itself if there was nothing to change. */
export function withoutKeys<Value>(value: Value): Value {
  if (typeof value === "string") return textWithoutKeys(value) as Value;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  // Base64 can look like a key by chance.
  if ("type" in value && value.type === "image") return value;
  const before = Object.entries(value);
  const after = before.map(([name, inner]) => [
    Array.isArray(value) ? name : textWithoutKeys(name),
    withoutKeys(inner),
  ]);
  if (after.every(([name, inner], at) => name === before[at]![0] && Object.is(inner, before[at]![1]))) return value;
  return Array.isArray(value) ? (after.map(([, inner]) => inner) as Value) : Object.fromEntries(after);
}
