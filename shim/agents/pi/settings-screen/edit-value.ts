import type { Place, Row } from "../screen/screen.ts";
import { inheritRow, pageOf } from "./describe.ts";
import { type Editor, problemOf } from "./editor.ts";
import { choicesOf, type Field } from "./fields.ts";
import { describeIssues, display, expectationOf, fromText, toText } from "./text.ts";

/** Checks a value and saves it. `undefined` inherits. */
export async function setValue(editor: Editor, { key, schema }: Field, value: unknown): Promise<void> {
  const { error, data } = schema.safeParse(value);
  if (error) throw new Error(describeIssues(error.issues));
  const obstacle = value === true && editor.hints[key]?.obstacle?.();
  if (obstacle) throw new Error(obstacle);
  // A word that stands for a number, such as "off", is saved as that number.
  await editor.save({ [key]: value !== undefined && typeof data === "number" ? data : value });
}

async function typeValue(editor: Editor, field: Field, draft?: string): Promise<boolean> {
  const file = await editor.read();
  const { value, from } = file.layered(field.key).inherited;
  const written = file.written[field.key];
  const page = pageOf(field, file, expectationOf(field.shape), `Leave empty to inherit (${from}: ${display(value)}).`);
  return editor.ask(page, draft || toText(written ?? ""), (text) =>
    setValue(editor, field, text === "" ? undefined : fromText(text, field.shape)),
  );
}

/** Edits a setting that is not a list: by choosing where there is something to choose from, else by typing. */
export async function editValue(editor: Editor, field: Field): Promise<unknown> {
  const choices = choicesOf(field.shape);
  if (!choices && !editor.hints[field.key]?.suggest) return typeValue(editor, field);

  const suggested = await editor.suggestions(field.key);
  const file = await editor.read();
  const current = file.written[field.key] === undefined ? undefined : file.layered(field.key).own?.value;
  const place: Place = { row: current === undefined ? (choices ? "inherit" : undefined) : `=${current}` };
  const set = (value: unknown) => () => setValue(editor, field, value).then(() => true);
  const values = choices ?? new Set([...suggested.notes.keys(), ...(current === undefined ? [] : [current])]);
  const rows: Row<() => Promise<boolean>>[] = [...values].map((value) => ({
    id: `=${value}`,
    label: display(value),
    note: [value === current && "current", suggested.notes.get(String(value))].filter(Boolean).join(" · "),
    answer: set(value),
  }));
  if (!choices)
    rows.push({ id: "other", label: "Other…", isAction: true, answer: () => typeValue(editor, field, place.filter) });
  rows.push(inheritRow(field, file, set(undefined)));

  const page = pageOf(field, file, editor.hints[field.key]?.obstacle?.() ?? "");
  let { problem } = suggested;
  let isSaved = false;
  while (!isSaved) {
    const act = await editor.screen.choose({ ...page, rows, place, problem, canFilter: !choices });
    if (!act) return;
    problem = await problemOf(async () => {
      isSaved = await act();
    });
  }
}
