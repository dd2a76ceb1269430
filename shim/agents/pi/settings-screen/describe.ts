// What the screen says about a setting.

import { MACHINE_WIDE } from "../../../settings/project-rules.ts";
import type { Page, Row } from "../screen/screen.ts";
import type { ScopeFile } from "./editor.ts";
import type { Field } from "./fields.ts";
import { type CitedValue, isAllowList } from "./layered.ts";
import { display, toText } from "./text.ts";

export const isGlobalOnly = ({ key }: Field, { scope }: ScopeFile): boolean =>
  scope === "project" && MACHINE_WIDE.includes(key);

/** What the scope gives the setting, whatever outranks it. */
export function valueIn({ key }: Field, file: ScopeFile): unknown {
  const { own, inherited } = file.layered(key);
  return (own ?? inherited).value;
}

const cite = ({ value, place }: CitedValue): string => `${display(value)} ${place ? `from ${place}` : "by default"}`;

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function originOf(field: Field, file: ScopeFile): Pick<Row<unknown>, "note" | "tone"> & { explanation: string } {
  const { own, inherited, override } = file.layered(field.key);
  const written = file.written[field.key];
  if (override) {
    const note = `${override.from}: ${display(override.value)}`;
    return { note, tone: "warning", explanation: `Overridden: it is ${cite(override)}.` };
  }
  if (isGlobalOnly(field, file))
    return {
      note: "global only",
      tone: "muted",
      explanation: "It affects every project, so only the global scope sets it.",
    };
  if (file.needsConsent(field.key)) {
    const explanation = `${toText(written)} waits for /sluice allow. Without it, it is ${cite(own ?? inherited)}.`;
    return { note: "needs consent", tone: "warning", explanation };
  }
  if (written !== undefined && !own && !isEmptyList(written)) {
    const explanation = `${toText(written)} is not valid here, so it is ${cite(inherited)}.`;
    return { note: "invalid in this file", tone: "warning", explanation };
  }
  if (written !== undefined) return { note: "set here", tone: "set", explanation: `Otherwise ${cite(inherited)}.` };
  if (own) return { note: "from preset", explanation: "Filled in by this file's preset." };
  return { note: `from ${inherited.from}`, explanation: inherited.place ? `From ${inherited.place}.` : "" };
}

/** The setting's row in its tab. `obstacle` is why a flag cannot take effect. */
export function summarize(field: Field, file: ScopeFile, obstacle?: string): Omit<Row<never>, "answer"> {
  const { key, label, shape } = field;
  const { explanation, ...origin } = originOf(field, file);
  const value = valueIn(field, file);
  const written = file.written[key];
  const both = isAllowList(key) ? " The global and the project's list both hold." : "";
  return {
    id: key,
    label,
    // Lists are shown as written, since loading expands their paths.
    value: display(Array.isArray(written) ? written : value),
    ...origin,
    ...(obstacle && value === true && { note: `${origin.note}, not in effect`, tone: "warning" }),
    help: [`${shape.description ?? ""}${both}`, obstacle ?? "", `${key}${explanation && ` · ${explanation}`}`],
  };
}

/** What heads the setting's own editor. */
export function pageOf(field: Field, file: ScopeFile, ...more: string[]): Page {
  const { override } = file.layered(field.key);
  const notes = [field.shape.description, override && originOf(field, file).explanation, ...more];
  return { title: `${field.title} · ${file.scope}`, notes: notes.filter((note): note is string => !!note) };
}

export function inheritRow<Answer>({ key }: Field, file: ScopeFile, answer: Answer): Row<Answer> {
  const { value, from } = file.layered(key).inherited;
  return { id: "inherit", label: "Inherit", note: `${from}: ${display(value)}`, isAction: true, answer };
}
