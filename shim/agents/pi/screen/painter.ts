import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { markedProse } from "../../../../shared/marks.ts";
import type { Menu, Page } from "./screen.ts";
import type { Toolkit } from "./toolkit.ts";

/** Turns plain text into styled lines of one width. All of the user's text passes through here. */
export class Painter {
  readonly width: number;
  readonly #theme: Theme;
  readonly #toolkit: Toolkit;

  constructor(theme: Theme, toolkit: Toolkit, width: number) {
    this.#theme = theme;
    this.#toolkit = toolkit;
    this.width = width;
  }

  measure = (text: string): number => this.#toolkit.visibleWidth(text);

  color = (color: ThemeColor | undefined, text: string): string => (color ? this.#theme.fg(color, text) : text);

  /** Exactly `width` columns. The ellipsis is ours, since the hosts' own differ. */
  cell(text: string, width: number, color?: ThemeColor): string {
    if (width <= 0) return "";
    const whole = markedProse(text);
    const cut =
      this.measure(whole) > width ? `${stripAnsi(this.#toolkit.truncateToWidth(whole, width - 1, ""))}…` : whole;
    return this.color(color, cut) + " ".repeat(Math.max(0, width - this.measure(cut)));
  }

  wrap(texts: (string | undefined)[], color: ThemeColor): string[] {
    return texts
      .flatMap((text) => (text ? this.#toolkit.wrapTextWithAnsi(markedProse(text), this.width) : []))
      .map((line) => this.color(color, line));
  }

  /** The title, then as many tabs as fit with the active one among them. */
  heading({ title, tabs = [] }: Page & Pick<Menu<unknown>, "tabs">): string {
    const bold = (text: string) => this.#theme.bold(this.color("accent", text));
    if (tabs.length === 0) return bold(this.cell(title, this.width));

    const widthOf = (some: typeof tabs) => this.measure(some.map((tab) => ` ${tab.title} `).join(" "));
    const active = tabs.findIndex(({ isActive }) => isActive);
    let first = 0;
    while (first < active && widthOf(tabs.slice(first, active + 1)) > this.width) first++;
    const bar = tabs
      .slice(first)
      .map((tab) =>
        tab.isActive ? this.#theme.inverse(bold(` ${tab.title} `)) : this.color("muted", ` ${tab.title} `),
      )
      .join(" ");
    return this.measure(title) + 2 + widthOf(tabs) <= this.width ? `${bold(title)}  ${bar}` : bar;
  }

  /** Drops hints from the front until the rest fit, so the way out is the last to go. */
  keys(hints: [key: string, action: string][]): string {
    const line = hints.map(([key, action]) => `${this.color("muted", key)} ${this.color("dim", action)}`).join("  ");
    return this.measure(line) > this.width && hints.length > 1 ? this.keys(hints.slice(1)) : line;
  }
}
