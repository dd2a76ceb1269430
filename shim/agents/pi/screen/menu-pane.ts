import type { Pane } from "./pane.ts";
import { rowPainter } from "./rows.ts";
import { filtered, type Menu } from "./screen.ts";
import { selectKeys, type Toolkit } from "./toolkit.ts";

const HELP_LINES = 3;
const MIN_ROWS = 3;

export function menuPane<Answer>(toolkit: Toolkit, menu: Menu<Answer>, done: (answer?: Answer) => void): Pane {
  const { place, tabs, canFilter } = menu;
  const keys = selectKeys(toolkit);
  const search = new toolkit.Input();
  search.setValue(place.filter ?? "");
  const hasHelp = menu.rows.some(({ help }) => help);
  let rows = filtered(menu);
  let pageSize = 1;
  let layout: { width: number; paint: ReturnType<typeof rowPainter> } | undefined;

  const cursor = () =>
    Math.max(
      0,
      rows.findIndex(({ id }) => id === place.row),
    );
  const moveTo = (at: number) => {
    place.row = rows[Math.max(0, Math.min(rows.length - 1, at))]?.id;
  };
  const switchTab = (step: number) =>
    done(tabs?.at((tabs.findIndex(({ isActive }) => isActive) + step) % tabs.length)?.answer);

  function type(data: string): void {
    search.handleInput(data);
    if (search.getValue() === (place.filter ?? "")) return;
    place.filter = search.getValue();
    rows = filtered(menu);
    moveTo(0);
  }

  return {
    page: menu,

    body(painter, height, isFocused) {
      const at = cursor();
      search.focused = isFocused;
      const above = canFilter ? search.render(painter.width) : [];
      const spare = Math.max(0, height - above.length - 1 - MIN_ROWS);
      const helpLines = hasHelp && !menu.problem ? Math.min(HELP_LINES, spare) : 0;
      pageSize = Math.max(1, height - above.length - 1 - helpLines);

      // Measuring thousands of rows is too slow to repeat for each key.
      if (layout?.width !== painter.width) layout = { width: painter.width, paint: rowPainter(painter, menu.rows) };
      const { paint } = layout;
      const first = Math.max(0, Math.min(at - Math.floor(pageSize / 2), rows.length - pageSize));
      const lines = rows.slice(first, first + pageSize).map((row) => paint(row, row === rows[at]));
      const position = rows.length > pageSize ? painter.color("dim", `  ${at + 1}/${rows.length}`) : "";
      if (helpLines === 0) return [...above, ...lines, ...(position ? [position] : [])];
      const help = painter.wrap(rows[at]?.help ?? [], "muted").slice(0, helpLines);
      return [...above, ...lines, ...Array(pageSize - lines.length).fill(""), position, ...help];
    },

    hints() {
      const { toggle, answer } = rows[cursor()] ?? {};
      const hints: ([string, string] | undefined | false)[] = [
        canFilter && ["type", "to filter"],
        tabs && ["tab/←/→", "switch tab"],
        toggle !== undefined && ["space", "toggle"],
        toggle !== answer && [keys.nameOf("confirm"), "select"],
        [keys.nameOf("cancel"), tabs ? "close" : "back"],
      ];
      return hints.filter((hint) => !!hint);
    },

    handleInput(data) {
      const at = cursor();
      const row = rows[at];
      const pressed = (...names: Parameters<Toolkit["matchesKey"]>[1][]) =>
        names.some((name) => toolkit.matchesKey(data, name));
      moveTo(at);
      if (keys.is(data, "cancel")) done();
      else if (keys.is(data, "confirm")) done(row?.answer);
      else if (keys.is(data, "up")) moveTo((at || rows.length) - 1);
      else if (keys.is(data, "down")) moveTo((at + 1) % rows.length);
      else if (keys.is(data, "pageUp")) moveTo(at - pageSize);
      else if (keys.is(data, "pageDown")) moveTo(at + pageSize);
      else if (tabs && pressed("tab", "right")) switchTab(1);
      else if (tabs && pressed("shift+tab", "left")) switchTab(-1);
      else if (row?.toggle !== undefined && pressed("space")) done(row.toggle);
      else if (canFilter) type(data);
    },
  };
}
