import { plural } from "../../../../shared/text.ts";
import type { Place, Row } from "../screen/screen.ts";
import { isGlobalOnly, summarize, valueIn } from "./describe.ts";
import { editList } from "./edit-list.ts";
import { editValue, setValue } from "./edit-value.ts";
import { type Action, type Editor, problemOf, type ScopeFile } from "./editor.ts";
import type { Field, Tab } from "./fields.ts";

const SCOPE_HELP = { global: "Holds in every project.", project: "Holds in this folder, over the global file." };

const refuse =
  (reason: string): Action =>
  () =>
    Promise.reject(new Error(reason));

function scopeRow(editor: Editor, { scope, path, fullPath, refusal }: ScopeFile): Row<Action> {
  const toggle = async () => {
    editor.scope = scope === "global" ? "project" : "global";
  };
  return {
    id: "scope",
    label: "Scope",
    value: scope,
    note: refusal ? `read-only: ${path}` : path,
    tone: refusal ? "warning" : "set",
    help: refusal ? [refusal] : [SCOPE_HELP[scope], fullPath],
    answer: toggle,
    toggle,
  };
}

function fieldRow(editor: Editor, file: ScopeFile, field: Field): Row<Action> {
  const { key, label, shape } = field;
  const row = summarize(field, file, editor.hints[key]?.obstacle?.());
  if (file.refusal) return { ...row, answer: refuse(file.refusal) };
  if (isGlobalOnly(field, file))
    return { ...row, answer: refuse(`${label} affects every project. Switch Scope to global to change it.`) };
  return {
    ...row,
    answer: () => (shape.type === "array" ? editList : editValue)(editor, field),
    toggle: shape.type === "boolean" ? () => setValue(editor, field, !valueIn(field, file)) : undefined,
  };
}

function resetRow(editor: Editor, { written, scope, path, refusal }: ScopeFile, { title, fields }: Tab): Row<Action> {
  const keys = fields.map(({ key }) => key).filter((key) => key in written);
  const row = {
    id: "reset",
    label: "Reset…",
    help: ["Remove this tab's settings from the file, so that they inherit."],
  };
  if (keys.length === 0)
    return { ...row, tone: "muted", answer: refuse(refusal ?? `The ${scope} file sets nothing on this tab.`) };

  const page = { title: `${title} › Reset · ${scope}`, notes: [`Removes from ${path}:`, keys.join(", ")] };
  const answer = async () =>
    (await editor.screen.confirm(page, `Remove ${plural(keys.length, "setting")}`)) &&
    editor.save(Object.fromEntries(keys.map((key) => [key, undefined])));
  return { ...row, answer };
}

function overrideRows(editor: Editor, { layered }: ScopeFile, { fields }: Tab): Row<Action>[] {
  const overridden = fields.filter(({ key }) => layered(key).override?.from === "session").map(({ label }) => label);
  const row = { id: "overrides", label: "Clear session overrides", note: overridden.join(", ") };
  return overridden.length > 0 ? [{ ...row, answer: async () => editor.clearOverrides() }] : [];
}

/** The tabs and their settings, until the user closes the screen. */
export async function showOverview(editor: Editor, tabs: Tab[], first: Tab): Promise<void> {
  const places = new Map(tabs.map((tab): [Tab, Place] => [tab, {}]));
  let tab = first;
  let problem: string | undefined;
  for (;;) {
    editor.prefix = tab.prefix;
    const file = await editor.read();
    const act = await editor.screen.choose<Action>({
      title: "Sluice settings",
      notes: await Promise.all(tab.fields.flatMap(({ key }) => editor.hints[key]?.status?.() ?? [])),
      problem,
      place: places.get(tab)!,
      tabs: tabs.map((one) => ({
        title: one.title,
        isActive: one === tab,
        answer: async () => {
          tab = one;
        },
      })),
      rows: [
        scopeRow(editor, file),
        ...tab.fields.map((field) => fieldRow(editor, file, field)),
        ...overrideRows(editor, file, tab),
        resetRow(editor, file, tab),
      ],
    });
    if (!act) return;
    problem = await problemOf(act);
  }
}
