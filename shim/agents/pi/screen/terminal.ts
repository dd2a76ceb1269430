import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, Focusable, TUI } from "@earendil-works/pi-tui";
import { menuPane } from "./menu-pane.ts";
import { Painter } from "./painter.ts";
import { type Pane, textPane } from "./pane.ts";
import type { Menu, Page, Screen } from "./screen.ts";
import type { Toolkit } from "./toolkit.ts";

const MAX_HEIGHT = 22;
/** The lines that the host keeps for its own footer. */
const HOST_LINES = 3;
/** Two rules, the heading, the line after it, and the keys. */
const FRAME_LINES = 5;
const MIN_BODY_LINES = 3;

/** The screen as one component of a constant height, whose content changes from step to step. */
export class TerminalScreen implements Screen, Component, Focusable {
  focused = false;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #toolkit: Toolkit;
  /** It stays on show after it is answered, until the next is ready. */
  #pane: Pane | undefined;
  #isWaiting = false;
  /** Keys pressed between two steps belong to the second. */
  readonly #typedAhead: string[] = [];

  constructor(tui: TUI, theme: Theme, toolkit: Toolkit) {
    this.#tui = tui;
    this.#theme = theme;
    this.#toolkit = toolkit;
  }

  choose<Answer>(menu: Menu<Answer>): Promise<Answer | undefined> {
    return this.#show((done) => menuPane(this.#toolkit, menu, done));
  }

  enter(page: Page, draft: string): Promise<string | undefined> {
    return this.#show((done) => textPane(this.#toolkit, page, draft, done));
  }

  async confirm(page: Page, action: string): Promise<boolean> {
    const rows = [
      { id: "no", label: "Cancel", answer: false },
      { id: "yes", label: action, answer: true },
    ];
    return (await this.choose({ ...page, rows, place: {} })) ?? false;
  }

  #show<Answer>(create: (done: (answer?: Answer) => void) => Pane): Promise<Answer | undefined> {
    return new Promise((resolve) => {
      this.#pane = create((answer) => {
        this.#isWaiting = false;
        resolve(answer);
      });
      this.#isWaiting = true;
      for (const data of this.#typedAhead.splice(0)) this.handleInput(data);
      this.#tui.requestRender();
    });
  }

  handleInput(data: string): void {
    if (this.#isWaiting) this.#pane?.handleInput(data);
    else this.#typedAhead.push(data);
    this.#tui.requestRender();
  }

  invalidate(): void {}

  render(width: number): string[] {
    const pane = this.#pane;
    if (!pane) return [];
    const painter = new Painter(this.#theme, this.#toolkit, Math.max(1, width - 2));
    const height = Math.max(
      MIN_BODY_LINES + 1,
      Math.min(MAX_HEIGHT, this.#tui.terminal.rows - HOST_LINES) - FRAME_LINES,
    );

    // On a small terminal the notes give way first, then the problem.
    const spaced = (lines: string[], most: number) =>
      lines.length && most > 1 ? [...lines.slice(0, most - 1), ""] : [];
    const problem = painter.wrap([pane.page.problem], "error").slice(0, height - MIN_BODY_LINES);
    const room = height - (problem.length && problem.length + 1);
    const notes = spaced(painter.wrap(pane.page.notes ?? [], "muted"), room - MIN_BODY_LINES);
    const lines = [...notes, ...pane.body(painter, room - notes.length, this.focused), "", ...problem];

    const rule = painter.color("border", "─".repeat(width));
    const content = Array.from({ length: height }, (_, at) => lines[at] ?? "");
    const inside = [painter.heading(pane.page), "", ...content, painter.keys(pane.hints())];
    // Pi stops on a line that is wider than the terminal.
    const fit = (line: string) =>
      painter.measure(line) > width ? this.#toolkit.truncateToWidth(line, width, "") : line;
    return [rule, ...inside.map((line) => fit(` ${line}`)), rule];
  }
}
