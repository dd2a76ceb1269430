import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

const WIDGET = "sluice-busy";
/** Anything quicker would only flicker. */
const PROGRESS_DELAY_MS = 150;
/** Each as a plain terminal sends it, and as one with the Kitty keyboard protocol does. */
const ESCAPE = ["\x1b", "\x1b[27u", "\x1b[27;1u", "\x1b[27;1:1u"];
const ENTER = ["\r", "\x1b[13u", "\x1b[13;1u", "\x1b[13;1:1u"];

/** Says what Sluice is waiting for, holds back Enter, and reports Escape, until `end`. */
export function showBusy({ ui, hasUI, mode }: ExtensionContext, initial: string, onEscape: () => void) {
  const stopListening =
    mode === "tui" &&
    ui.onTerminalInput((key) => {
      if (ESCAPE.includes(key)) onEscape();
      return ESCAPE.includes(key) || ENTER.includes(key) ? { consume: true } : undefined;
    });
  let text = initial;
  let isShown = false;
  function show(): void {
    isShown = hasUI;
    if (isShown) ui.setWidget(WIDGET, [`${text}…${mode === "tui" ? " Esc cancels." : ""}`]);
  }
  const timer = setTimeout(show, PROGRESS_DELAY_MS);
  return {
    progress(next: string): void {
      text = next;
      if (isShown) show();
    },
    end(): void {
      clearTimeout(timer);
      if (stopListening) stopListening();
      if (isShown) ui.setWidget(WIDGET, undefined);
      isShown = false;
    },
  };
}
