// What the screen says about a setting.

import { MACHINE_WIDE } from "../../../settings/project-rules.ts";
import type { Page, Row } from "../screen/screen.ts";
import type { Snapshot } from "./editor.ts";
import type { Field } from "./fields.ts";
import { isAllowList, type Sourced } from "./standing.ts";
import { display, toText } from "./text.ts";

export const isGlobalOnly = ({ key }: Field, { scope }: Snapshot): boolean =>
  scope === "project" && MACHINE_WIDE.includes(key);

/** What the scope gives the setting, whatever outranks it. */
export function valueIn({ key }: Field, snapshot: Snapshot): unknown {
  const { own, inherited } = snapshot.standing(key);
  return (own ?? inherited).value;
}

const cite = ({ value, place }: Sourced): string => `${display(value)} ${place ? `from ${place}` : "by default"}`;

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function originOf(field: Field, snapshot: Snapshot): Pick<Row<unknown>, "note" | "tone"> & { story: string } {
  const { own, inherited, shadow } = snapshot.standing(field.key);
  const written = snapshot.written[field.key];
  if (shadow) {
    const note = `${shadow.from}: ${display(shadow.value)}`;
    return { note, tone: "warning", story: `Overridden: it is ${cite(shadow)}.` };
  }
  if (isGlobalOnly(field, snapshot))
    return { note: "global only", tone: "muted", story: "It affects every project, so only the global scope sets it." };
  if (snapshot.waits(field.key)) {
    const story = `${toText(written)} waits for /sluice allow. Without it, it is ${cite(own ?? inherited)}.`;
    return { note: "needs consent", tone: "warning", story };
  }
  if (written !== undefined && !own && !isEmptyList(written)) {
    const story = `${toText(written)} is not valid here, so it is ${cite(inherited)}.`;
    return { note: "invalid in this file", tone: "warning", story };
  }
  if (written !== undefined) return { note: "set here", tone: "set", story: `Otherwise ${cite(inherited)}.` };
  if (own) return { note: "from preset", story: "Filled in by this file's preset." };
  return { note: `from ${inherited.from}`, story: inherited.place ? `From ${inherited.place}.` : "" };
}

/** The setting's row in its tab. `obstacle` is why a flag cannot take effect. */
export function summarize(field: Field, snapshot: Snapshot, obstacle?: string): Omit<Row<never>, "answer"> {
  const { key, label, shape } = field;
  const { story, ...origin } = originOf(field, snapshot);
  const value = valueIn(field, snapshot);
  const written = snapshot.written[key];
  const both = isAllowList(key) ? " The global and the project's list both hold." : "";
  return {
    id: key,
    label,
    // Lists are shown as written, since loading expands their paths.
    value: display(Array.isArray(written) ? written : value),
    ...origin,
    ...(obstacle && value === true && { note: `${origin.note}, not in effect`, tone: "warning" }),
    help: [`${shape.description ?? ""}${both}`, obstacle ?? "", `${key}${story && ` · ${story}`}`],
  };
}

/** What heads the setting's own editor. */
export function pageOf(field: Field, snapshot: Snapshot, ...more: string[]): Page {
  const { shadow } = snapshot.standing(field.key);
  const notes = [field.shape.description, shadow && originOf(field, snapshot).story, ...more];
  return { title: `${field.title} · ${snapshot.scope}`, notes: notes.filter((note): note is string => !!note) };
}

export function inheritRow<Answer>({ key }: Field, snapshot: Snapshot, answer: Answer): Row<Answer> {
  const { value, from } = snapshot.standing(key).inherited;
  return { id: "inherit", label: "Inherit", note: `${from}: ${display(value)}`, isAction: true, answer };
}
