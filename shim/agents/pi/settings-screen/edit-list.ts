import { isDeepStrictEqual } from "node:util";
import type { Place, Row } from "../screen/screen.ts";
import { inheritRow, pageOf } from "./describe.ts";
import { type Action, type Editor, problemOf, type ScopeFile } from "./editor.ts";
import { choicesOf, type Field, itemShapeOf } from "./fields.ts";
import { describeIssues, expectationOf, fromText, templateOf, toText } from "./text.ts";

/** A file without the list starts from the one that it inherits, so that adding an item drops none. */
const itemsOf = ({ key }: Field, file: ScopeFile): unknown[] =>
  [file.written[key] ?? file.layered(key).inherited.value ?? []].flat();

/** Edits a list, saving each change. With suggestions its items are ticked, and without they are typed. */
export async function editList(editor: Editor, field: Field): Promise<void> {
  const { key, schema } = field;
  const shape = itemShapeOf(field.shape);
  const place: Place = {};

  /** Applies `change` to the list as it is now. An item that was already wrong does not stand in the way. */
  async function update(change: (items: unknown[]) => unknown[]): Promise<void> {
    const before = itemsOf(field, await editor.read());
    const items = change(before);
    const issues = (schema.safeParse(items).error?.issues ?? [])
      .filter(({ path }) => path.length === 0 || !before.includes(items[Number(path[0])]))
      .map((issue) => ({ ...issue, path: issue.path.slice(1) }));
    if (issues.length > 0) throw new Error(describeIssues(issues));
    await editor.save({ [key]: items });
  }
  const without = (item: unknown) => (items: unknown[]) => items.filter((one) => !isDeepStrictEqual(one, item));
  const add = (item: unknown) => update((items) => [...without(item)(items), item]);

  const ask = (file: ScopeFile, draft: string, take: (item: unknown) => Promise<void>) =>
    editor.ask(pageOf(field, file, expectationOf(shape)), draft, async (text) => {
      if (text !== "") await take(fromText(text, shape));
    });

  async function editItem(file: ScopeFile, item: unknown, at: number): Promise<unknown> {
    const replace = (next: unknown) =>
      update((items) => items.map((one) => (isDeepStrictEqual(one, item) ? next : one)));
    const moveUp = () => update((items) => without(item)(items).toSpliced(at - 1, 0, item));
    const rows: Row<Action>[] = [
      { id: "edit", label: "Edit…", answer: () => ask(file, toText(item), replace) },
      ...(at > 0 ? [{ id: "up", label: "Move up", answer: moveUp }] : []),
      { id: "remove", label: "Remove", answer: () => update(without(item)) },
    ];
    return (await editor.screen.choose({ ...pageOf(field, file), notes: [toText(item)], rows, place: {} }))?.();
  }

  let { notes, problem } = await editor.suggestions(key);
  const offered = choicesOf(shape) ?? [...notes.keys()];
  const canTick = offered.length > 0 || editor.hints[key]?.suggest !== undefined;
  // Ticked items start on top, and no row moves while the list is open.
  const written = itemsOf(field, await editor.read());
  const fold = editor.hints[key]?.fold ?? String;
  const spelled = new Set(written.map((item) => fold(toText(item))));
  const listed = new Set([...written, ...offered.filter((item) => !spelled.has(fold(toText(item))))]);

  function tickRows(items: unknown[]): Row<Action>[] {
    const ticked = new Set(items);
    for (const item of items) listed.add(item);
    return [...listed].map((item) => {
      const label = toText(item);
      const toggle = () => (ticked.has(item) ? update(without(item)) : add(item));
      return { id: `=${label}`, label, note: notes.get(label), ticked: ticked.has(item), answer: toggle, toggle };
    });
  }

  const itemRows = (items: unknown[], file: ScopeFile): Row<Action>[] =>
    items.map((item, at) => ({
      id: `=${toText(item)}`,
      label: toText(item),
      answer: () => editItem(file, item, at),
    }));

  for (;;) {
    const file = await editor.read();
    const items = itemsOf(field, file);
    const isOwn = file.written[key] !== undefined;
    const addItem = () => ask(file, place.filter || templateOf(shape), add);
    const actions: Row<Action>[] = [{ id: "add", label: "Add…", isAction: true, answer: addItem }];
    if (isOwn) actions.push(inheritRow(field, file, () => editor.save({ [key]: undefined })));
    const rows = [...(canTick ? tickRows(items) : itemRows(items, file)), ...actions];

    const { from } = file.layered(key).inherited;
    const state =
      isOwn || items.length === 0 ? "Each change is saved." : `From ${from}; a change copies the list here.`;
    const act = await editor.screen.choose({ ...pageOf(field, file, state), rows, place, problem, canFilter: canTick });
    if (!act) return;
    problem = await problemOf(act);
  }
}
