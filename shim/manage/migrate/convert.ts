import {
  convertCatalog,
  convertRecord,
  type Fields,
  isFields,
  withRouterPrefix,
} from "../../catalog/routers/bundles.ts";

const BROKER_TYPE = /^(?:context-broker(?::|$)|skill-prompt-message$)/;
const UUID = /^(?:notion_page:)?([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/i;

/** A source receipt's one id becomes a typed id and an identity. */
function convertReceipt(receipt: unknown): unknown {
  const converted = convertRecord(receipt, { checksMembers: false });
  if (!isFields(converted) || typeof converted.sourceSkillId !== "string") return converted;
  const { sourceSkillId, ...rest } = converted;
  const page = UUID.exec(sourceSkillId)?.slice(1).join("-").toLowerCase();
  const [type, id] = page ? ["notion_page", page] : ["local", sourceSkillId.replace(/^local:/, "")];
  const recordId = `${type}:${id}`;
  const identity = JSON.stringify([rest.sourceId ?? "local", rest.scope ?? "", rest.kind ?? "skill", type, recordId]);
  return { ...rest, recordId, identity };
}

function convertMessage(message: Fields): Fields {
  const { customType, details } = message;
  if (typeof customType !== "string" || !BROKER_TYPE.test(customType)) return message;
  const converted: Fields = {
    ...message,
    customType: customType.replace(/^context-broker:bundle:/, "context-broker:router:"),
  };
  if (!isFields(details)) return converted;
  const records = Array.isArray(details.records) ? { records: details.records.map(convertReceipt) } : {};
  return { ...converted, details: convertReceipt({ ...details, ...records }) };
}

function convertRule(rule: unknown): unknown {
  if (!isFields(rule) || !("inject" in rule)) return rule;
  return {
    ...rule,
    inject: Array.isArray(rule.inject) ? rule.inject.map(withRouterPrefix) : withRouterPrefix(rule.inject),
  };
}

/** Converts a catalog, a rule file, a session's entry, or a list of any of those. */
export function convert(value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => (isFields(item) ? convert(item) : item));
  if (!isFields(value)) return value;
  if ("customType" in value) return convertMessage(value);
  if (isFields(value.message)) return { ...value, message: convertMessage(value.message) };
  if (Array.isArray(value.messages)) return { ...value, messages: convert(value.messages) };
  if (Array.isArray(value.rules)) return { ...value, rules: value.rules.map(convertRule) };
  if ("inject" in value) return convertRule(value);
  return "kind" in value ? convertRecord(value) : convertCatalog(value);
}
