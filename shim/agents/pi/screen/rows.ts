import type { Painter } from "./painter.ts";
import type { Row } from "./screen.ts";

const GAP = "  ";
const CURSOR_WIDTH = 2;
const BOX_WIDTH = 4;
/** Room kept for values, so that the notes stay put when a value changes. */
const VALUE_WIDTH = 14;
const VALUE_COLORS = { set: "success", muted: "dim", warning: undefined } as const;

/** Lays `rows` out in columns of label, value and note, and gives a way to paint one. */
export function rowPainter(painter: Painter, rows: Row<unknown>[]) {
  const inColumns = rows.filter(({ value, note }) => value || note);
  const widest = (field: "label" | "value" | "note") =>
    inColumns.reduce((most, row) => Math.max(most, painter.measure(row[field] ?? "")), 0);
  const hasBoxes = rows.some(({ ticked }) => ticked !== undefined);
  const room = painter.width - CURSOR_WIDTH - (hasBoxes ? BOX_WIDTH : 0);
  const values = widest("value");
  const labelWidth = Math.min(widest("label"), Math.floor(room * 0.55));
  const rest = room - labelWidth - GAP.length;
  const valueWidth = values && Math.min(rest, Math.max(VALUE_WIDTH, Math.min(values, Math.floor(rest / 2))));
  const noteWidth = rest - (valueWidth && valueWidth + GAP.length);

  return ({ label, value = "", note = "", ticked, tone }: Row<unknown>, isCurrent: boolean): string => {
    const box =
      ticked === undefined ? "    " : ticked ? painter.color("success", "[x] ") : painter.color("dim", "[ ] ");
    const cells = [
      painter.cell(
        label,
        value || note ? labelWidth : room,
        isCurrent ? "accent" : tone === "muted" ? "dim" : undefined,
      ),
      (value || note) && painter.cell(value, valueWidth, tone && VALUE_COLORS[tone]),
      note && painter.cell(note, noteWidth, tone === "warning" ? "warning" : tone === "set" ? "muted" : "dim"),
    ];
    return (
      (isCurrent ? painter.color("accent", "→ ") : "  ") +
      (hasBoxes ? box : "") +
      cells.filter(Boolean).join(GAP).trimEnd()
    );
  };
}
