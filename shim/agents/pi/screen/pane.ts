import type { Painter } from "./painter.ts";
import type { Page } from "./screen.ts";
import { selectKeys, type Toolkit } from "./toolkit.ts";

/** One step on the terminal. */
export interface Pane {
  page: Page;
  /** What goes between the page's notes and its problem, in `height` lines or fewer. */
  body(painter: Painter, height: number, isFocused: boolean): string[];
  hints(): [key: string, action: string][];
  handleInput(data: string): void;
}

export function textPane(toolkit: Toolkit, page: Page, draft: string, done: (text?: string) => void): Pane {
  const keys = selectKeys(toolkit);
  const input = new toolkit.Input();
  input.setValue(draft.replace(/\p{Cc}/gu, " "));
  input.onSubmit = done;
  return {
    page,
    body({ width }, _height, isFocused) {
      input.focused = isFocused;
      return [...input.render(width)];
    },
    hints: () => [
      [keys.nameOf("confirm"), "save"],
      [keys.nameOf("cancel"), "back"],
    ],
    handleInput(data) {
      if (keys.is(data, "cancel")) done();
      else if (keys.is(data, "confirm")) done(input.getValue());
      else input.handleInput(data);
    },
  };
}
