import type * as Tui from "@earendil-works/pi-tui";

/** The part of the host's terminal library that Pi and OMP have in common. */
export type Toolkit = Pick<
  typeof Tui,
  "Input" | "Text" | "getKeybindings" | "matchesKey" | "truncateToWidth" | "visibleWidth" | "wrapTextWithAnsi"
>;

export type LoadToolkit = () => Promise<Toolkit>;

type SelectKey = "up" | "down" | "pageUp" | "pageDown" | "confirm" | "cancel";

/** The user's keys for lists. The bindings that OMP hands to a custom component are only the defaults. */
export const selectKeys = ({ getKeybindings }: Toolkit) => ({
  is: (data: string, key: SelectKey): boolean => getKeybindings().matches(data, `tui.select.${key}`),
  nameOf: (key: SelectKey): string => getKeybindings().getKeys(`tui.select.${key}`)[0]?.replace("escape", "esc") ?? "",
});
