import type { Session } from "../host/session.ts";
import { dialogScreen } from "./dialogs.ts";
import type { Screen } from "./screen.ts";
import { TerminalScreen } from "./terminal.ts";
import type { LoadToolkit } from "./toolkit.ts";

export const hasScreen = ({ ctx }: Session): boolean => ctx.mode === "tui" || ctx.mode === "rpc";

/** Runs `flow` on the terminal, or over RPC as dialogs. */
export async function withScreen(
  { ctx }: Session,
  loadToolkit: LoadToolkit,
  flow: (screen: Screen) => Promise<void>,
): Promise<void> {
  if (ctx.mode !== "tui") return flow(dialogScreen(ctx.ui));

  const toolkit = await loadToolkit();
  // One component serves every step, since the host shows its editor between two components.
  const failure = await ctx.ui.custom<unknown>((tui, theme, _keys, done) => {
    const screen = new TerminalScreen(tui, theme, toolkit);
    flow(screen).then(done, done);
    return screen;
  });
  if (failure) throw failure;
}
