import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { markedProse } from "../../../../shared/marks.ts";
import { clip, oneLine } from "../../../../shared/text.ts";
import { filtered, type Menu, type Page, type Row, type Screen } from "./screen.ts";

const MAX_ROWS = 40;
const MAX_NOTE_CHARS = 80;

const linesOf = ({ title, notes = [], problem }: Page): string[] =>
  [title, ...notes, ...(problem ? [problem] : [])].map(markedProse);

function optionFor({ ticked, label, value, note }: Row<unknown>): string {
  const box = ticked === undefined ? "" : ticked ? "[x] " : "[ ] ";
  return markedProse(`${box}${label}${value ? `: ${value}` : ""}${note ? ` (${clip(note, MAX_NOTE_CHARS)})` : ""}`);
}

/** The screen as the host's own dialogs, which an RPC client draws. */
export function dialogScreen(ui: ExtensionUIContext): Screen {
  async function select<Answer>(page: Page, options: [text: string, answer: Answer][]): Promise<Answer | undefined> {
    // The client answers with an option's text, so no two options may read the same.
    const answers = new Map<string, Answer>();
    for (const [text, answer] of options)
      answers.set(answers.has(text) ? `${text} #${answers.size + 1}` : text, answer);
    return answers.get((await ui.select(linesOf(page).join("\n"), [...answers.keys()])) ?? "");
  }

  async function choose<Answer>(menu: Menu<Answer>): Promise<Answer | undefined> {
    const { tabs, place, canFilter } = menu;
    const rows = filtered(menu);
    const shown = canFilter ? rows.filter(({ isAction }, at) => isAction || at < MAX_ROWS) : rows;
    const options = shown.map((row): [string, () => Promise<Answer | undefined>] => [
      optionFor(row),
      async () => row.answer,
    ]);

    const tabOptions = (tabs ?? []).map(({ title, answer }): [string, Answer] => [title, answer]);
    const switchTab = async () => (await select({ title: "Tab" }, tabOptions)) ?? choose(menu);
    const search = async () => {
      place.filter = (await ui.input("Search for", place.filter)) ?? place.filter;
      return choose(menu);
    };
    if (tabs) options.unshift([`Tab: ${tabs.find(({ isActive }) => isActive)?.title}`, switchTab]);
    if (shown.length < menu.rows.length || place.filter)
      options.unshift([`Search… (${shown.length} of ${menu.rows.length.toLocaleString("en-US")} shown)`, search]);
    return (await select(menu, options))?.();
  }

  return {
    choose,
    // An input dialog cannot be filled in, so the draft is its placeholder.
    enter: (page, draft) => ui.input(linesOf(page).join("\n"), oneLine(draft)),
    confirm: (page, action) => ui.confirm(`${action}?`, linesOf(page).slice(1).join("\n")),
  };
}
